//! Tests how usher copes with other tools that edit its children, and with objects that it did not
//! make.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    manager::CLUSTER_SCOPE,
    objects::{self, object, service},
    relay::Hook,
    until,
};
use serde_json::{Value, json};
use usher::api::{
    Json,
    Kind::{self, Deployment, InferenceService},
    Verdict,
};

const CONTAINER: &str = "/spec/template/spec/containers/0";

fn template(cluster: &Cluster) -> Value {
    cluster.appears(Deployment, "iris-predictor")["spec"]["template"].take()
}

/// Returns a JSON Patch that points the Deployment's image at a mirror.
fn mirror(deployment: &Value) -> Value {
    let image = deployment.pointer(CONTAINER).unwrap()["image"].text();
    let patch = json!({
        "op": "replace",
        "path": format!("{CONTAINER}/image"),
        "value": format!("mirror.test/{image}"),
    });
    (!image.starts_with("mirror.test/"))
        .then_some(patch)
        .into_iter()
        .collect()
}

#[test]
fn a_hook_that_stamps_what_it_rewrites_causes_no_loop_and_no_restart() {
    let cluster = Cluster::start();
    let mut manager = cluster.run_usher(CLUSTER_SCOPE);
    let _hook = Hook::register(&cluster, |deployment| {
        let mut patch = mirror(deployment);
        let stamp = json!({
            "op": "add",
            "path": format!("{CONTAINER}/workingDir"),
            "value": format!("/{}", fastrand::u64(..)),
        });
        patch
            .as_array_mut()
            .filter(|patch| !patch.is_empty())
            .into_iter()
            .for_each(|patch| patch.push(stamp.clone()));
        patch
    });
    cluster.apply(&service("iris"));
    cluster.becomes_ready(InferenceService, "iris");
    let first = template(&cluster);

    let routine = json!({
        "metadata": {"annotations": {"deployment.kubernetes.io/revision": "1"}},
        "spec": {"replicas": 3},
    });
    cluster.merge(&path(Deployment, TEAM, "iris-predictor"), &routine);
    manager.comes_to_rest();
    manager.process.restart();
    manager.comes_to_rest();
    assert_eq!((template(&cluster), manager.writes()), (first, 0.0));
    assert_eq!(cluster.usher(&["diff"]).success(), "");

    cluster.wait_for_hooks();
    cluster.merge(
        &path(InferenceService, TEAM, "iris"),
        &json!({"spec": {"predictor": {"model": {"image": "next:2"}}}}),
    );
    until("the edit", || {
        template(&cluster)["spec"]["containers"][0]["image"] == "mirror.test/next:2"
    });
}

#[test]
fn diff_claims_no_restart_that_a_dry_run_does_not_show() {
    let cluster = Cluster::start();
    let mut manager = cluster.run_usher(CLUSTER_SCOPE);
    let _hook = Hook::register(&cluster, mirror);
    cluster.apply(&service("iris"));
    cluster.becomes_ready(InferenceService, "iris");
    manager.comes_to_rest();
    manager.process.kill();
    // KServe would have left the status without usher's annotations.
    cluster.merge(
        &format!("{}/status", path(InferenceService, TEAM, "iris")),
        &json!({"status": {"annotations": null}}),
    );
    assert_eq!(cluster.usher(&["diff"]).success(), "");
}

#[test]
fn edits_by_hand_and_by_a_namesake_of_kserves_manager_stop_no_roll_out() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&service("iris"));
    cluster.becomes_ready(InferenceService, "iris");
    let deployment = path(Deployment, TEAM, "iris-predictor");
    let mark = json!({
        "spec": {"template": {"metadata": {"annotations": {"secrets.example.com/version": "1"}}}},
    });
    cluster.merge(&format!("{deployment}?fieldManager=manager"), &mark);
    let probe = json!([
        {
            "op": "replace",
            "path": format!("{CONTAINER}/readinessProbe"),
            "value": {"httpGet": {"port": 8080}},
        },
    ]);
    cluster
        .api
        .json("PATCH", &deployment, "application/json-patch+json", &probe)
        .unwrap();

    cluster.merge(
        &path(InferenceService, TEAM, "iris"),
        &json!({"spec": {"predictor": {"model": {"storageUri": "s3://next"}}}}),
    );
    until("the edit", || {
        template(&cluster).to_string().contains("s3://next")
    });
    assert_eq!(
        template(&cluster).annotation("secrets.example.com/version"),
        Some("1")
    );
}

#[test]
fn what_kserve_set_while_it_was_back_is_removed_with_the_next_edit() {
    let cluster = Cluster::start();
    let mut manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&service("iris"));
    cluster.becomes_ready(InferenceService, "iris");
    cluster.remove_hooks();
    manager.process.kill();
    let set_hostname = |name: Value| {
        cluster.merge(
            &path(InferenceService, TEAM, "iris"),
            &json!({"spec": {"predictor": {"hostname": name}}}),
        )
    };
    set_hostname("theirs".into());
    let written = json!({"spec": {"template": {"spec": {"hostname": "theirs"}}}});
    cluster.merge(
        &format!(
            "{}?fieldManager=manager",
            path(Deployment, TEAM, "iris-predictor")
        ),
        &written,
    );
    let before = template(&cluster);

    manager.process.restart();
    manager.comes_to_rest();
    assert_eq!(template(&cluster), before);
    set_hostname(Value::Null);
    until("the field to go", || {
        template(&cluster)["spec"]["hostname"].is_null()
    });
}

#[test]
fn a_strangers_deployment_gets_no_autoscaler_and_no_service() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&objects::deployment(
        "iris-predictor",
        TEAM,
        &json!({"name": "a", "image": "a"}),
    ));
    cluster.apply(&service("iris"));
    cluster.reports(InferenceService, "iris", "NameTaken");
    assert!(
        cluster.list(Kind::Hpa, TEAM).is_empty() && cluster.list(Kind::Service, TEAM).is_empty()
    );
    assert_eq!(
        manager.metric(&["rest_client_requests_total", "DELETE"]),
        0.0
    );
}

#[test]
fn a_shared_host_is_told_without_naming_the_other_service() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.add_namespace("b-team");
    cluster.apply(&service("a-b"));
    cluster.becomes_ready(InferenceService, "a-b");
    let mut second = service("a");
    second["metadata"]["namespace"] = "b-team".into();
    let said = || {
        cluster
            .kubectl(
                &["apply", "--dry-run=server", "-f", "-"],
                &second.to_string(),
            )
            .err
    };
    until("the warning", || {
        said().contains("\"a-b-team.example.com\" is another service's too")
    });

    cluster.apply(&second);
    let status = || cluster.get(InferenceService, "b-team", "a").unwrap()["status"].to_string();
    until("the status", || {
        cluster.roll_out("b-team");
        status().contains("HostShared")
    });
    assert!(!status().contains("team/a-b"));
    assert_eq!(cluster.verdict(InferenceService, "a-b"), Verdict::yes());
}

fn load_the_example_model(cluster: &Cluster) {
    cluster
        .kubectl(&["apply", "-f", "examples/trained-model.yaml"], "")
        .success();
    cluster.becomes_ready(Kind::TrainedModel, "tenant-a");
}

#[test]
fn a_deleted_model_stays_in_no_list() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    load_the_example_model(&cluster);
    let listed = || {
        cluster.appears(Kind::ConfigMap, "modelconfig-shared-0")["data"]["models.json"]
            .text()
            .to_owned()
    };
    let mut spec = cluster.appears(Kind::TrainedModel, "tenant-a")["spec"].take();
    spec["model"]["memory"] = "1Ki".into();
    for number in 0..30 {
        let brief = cluster.apply(&object(
            Kind::TrainedModel,
            &format!("brief-{number}"),
            json!({"spec": spec}),
        ));
        cluster.delete(Kind::TrainedModel, TEAM, brief.name());
    }
    until("only the first to be left", || {
        cluster.list(Kind::TrainedModel, TEAM).len() == 1 && !listed().contains("brief")
    });
    assert_mentions(&listed(), &["tenant-a"]);

    // No garbage collector runs, so the ConfigMap of models outlives its parent as an orphan would.
    cluster.delete(InferenceService, TEAM, "shared");
    cluster.disappears(Kind::TrainedModel, "tenant-a");
    assert_eq!(listed(), "[]");
}

#[test]
fn what_a_policy_keeps_from_being_deleted_or_listed_is_told_until_it_is_allowed() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    load_the_example_model(&cluster);

    let policy = cluster.forbid("UPDATE", Kind::ConfigMap, "modelconfig-shared-0");
    let edit = json!({"spec": {"model": {"storageUri": "s3://models/next"}}});
    cluster.merge(&path(Kind::TrainedModel, TEAM, "tenant-a"), &edit);
    cluster.reports(Kind::TrainedModel, "tenant-a", "ModelListNotWritten");
    cluster.allow(&policy);
    cluster.becomes_ready(Kind::TrainedModel, "tenant-a");

    let policy = cluster.forbid("DELETE", Kind::Hpa, "shared-predictor");
    let edit = json!({"metadata": {"annotations": {"serving.kserve.io/autoscalerClass": "none"}}});
    cluster.merge(&path(InferenceService, TEAM, "shared"), &edit);
    cluster.reports(InferenceService, "shared", "ChildNotDeleted");
    cluster.allow(&policy);
    cluster.disappears(Kind::Hpa, "shared-predictor");
}
