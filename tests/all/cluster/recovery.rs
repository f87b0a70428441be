//! Neither usher's death nor the API server's loses any work.

use crate::support::{
    control_plane::{Cluster, TEAM, path},
    manager::{CLUSTER_SCOPE, Manager},
    objects::service,
    until,
};
use serde_json::{Value, json};
use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};
use usher::api::{Json, Kind, Verdict, controller_of, keys};

const SERVICES: u64 = 50;

/// Returns a pseudo-random number below `sides`. A given `throw` has the same result in every run.
fn dice(throw: u64, sides: u64) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(throw) % sides
}

/// Creates the services, edits each in one of five ways, and deletes some. `disturb` is called
/// after every write.
fn play(cluster: &Cluster, mut disturb: impl FnMut(u64)) {
    let name = |number| format!("m{number}");
    for number in 0..SERVICES {
        cluster.apply(&service(&name(number)));
        disturb(number);
    }
    for number in 0..SERVICES {
        let edit = match number % 5 {
            0 => json!({"spec": {"predictor": {"model": {"storageUri": "s3://models/next"}}}}),
            1 => {
                json!({
                    "spec": {
                        "transformer": {
                            "containers": [{"name": keys::MODEL_CONTAINER, "image": "tokenizer"}],
                        },
                    },
                })
            }
            2 => json!({"metadata": {"annotations": {keys::AUTOSCALER_CLASS: "none"}}}),
            3 => json!({"metadata": {"annotations": {keys::STOP: "true"}}}),
            _ => json!({"spec": {"predictor": {"maxReplicas": 3}}}),
        };
        cluster.merge(&path(Kind::InferenceService, TEAM, &name(number)), &edit);
        if number % 7 == 0 {
            cluster.delete(Kind::InferenceService, TEAM, &name(number));
        }
        if number % 10 == 0 {
            cluster.roll_out(TEAM);
        }
        disturb(SERVICES + number);
    }
}

/// Waits for the services to settle, and returns their state and their children's. This leaves out
/// times, cluster IPs, and the children that a garbage collector would remove.
fn state(cluster: &Cluster, manager: &Manager) -> BTreeMap<String, Value> {
    until("every service to settle", || {
        cluster.roll_out(TEAM);
        cluster
            .list(Kind::InferenceService, TEAM)
            .iter()
            .all(|service| {
                let verdict = Verdict::ready(&service["status"]);
                let seen = &service["status"]["observedGeneration"];
                !service.is_terminating()
                    && *seen == service["metadata"]["generation"]
                    && (verdict.is_true() || verdict.reason == "Stopped")
            })
    });
    manager.comes_to_rest();
    cluster.roll_out(TEAM);
    manager.comes_to_rest();
    let mut state = BTreeMap::new();
    for mut service in cluster.list(Kind::InferenceService, TEAM) {
        service["status"]
            .each("conditions")
            .iter_mut()
            .for_each(|condition| drop(condition.unset("lastTransitionTime")));
        // A stopped service holds its hosts only if it had its route before it was stopped, which
        // depends on timing.
        if service.annotation(keys::STOP).is_some() {
            service["status"].unset("annotations");
        }
        state.insert(
            service.name().to_owned(),
            json!([service["status"], service["metadata"]["finalizers"]]),
        );
    }
    for mut child in Kind::CHILDREN
        .iter()
        .flat_map(|kind| cluster.list(*kind, TEAM))
    {
        ["clusterIP", "clusterIPs"]
            .iter()
            .for_each(|key| drop(child["spec"].unset(key)));
        if state.contains_key(controller_of(&child).unwrap()["name"].text()) {
            let essence = json!([
                child["spec"],
                child["metadata"]["labels"],
                child["metadata"]["annotations"]
            ]);
            state.insert(
                format!("{} {}", child["kind"].text(), child.name()),
                essence,
            );
        }
    }
    state
}

#[test]
fn being_killed_at_random_changes_no_outcome() {
    let outcome = |kills: bool| {
        let cluster = Cluster::start();
        let mut manager = cluster.run_usher(CLUSTER_SCOPE);
        // Without the hooks, the writes go on while usher is down.
        cluster.remove_hooks();
        play(&cluster, |step| {
            if kills && dice(step, 4) == 0 {
                std::thread::sleep(Duration::from_millis(dice(step + 1000, 600)));
                manager.process.restart();
            }
        });
        state(&cluster, &manager)
    };
    let calm = outcome(false);
    let disturbed = outcome(true);
    assert!(calm.len() > 150);
    assert!(
        calm == disturbed,
        "{:#}",
        json_patch::diff(&json!(calm), &json!(disturbed))
    );
}

#[test]
fn it_stays_ready_through_an_outage_of_the_api_server() {
    let mut cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apiserver.kill();
    until("the outage to show", || {
        manager.metric(&["usher_watch_healthy", "inferenceservices"]) == 0.0
    });
    assert_eq!(manager.readiness().0, 200);
    cluster.apiserver.restart();
    cluster.wait_until_up();
    cluster.wait_for_hooks();
    cluster.apply(&service("iris"));
    cluster.becomes_ready(Kind::InferenceService, "iris");
}
