//! Tests the current usher on the objects that earlier versions stored.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path_of},
    llm,
    manager::{CLUSTER_SCOPE, HOME, MUTATING_HOOKS},
    objects::{object, service, templates},
    process::free_port,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::{collections::HashMap, fs};
use usher::api::{Json, Kind};

const MESH: &[&str] = &["--modelmesh"];

/// Stores each object as it was, with its status and its field managers.
fn restore(cluster: &Cluster, fixture: &str) {
    let mut uids = HashMap::new();
    for line in fs::read_to_string(fixture).unwrap().lines() {
        let mut object: Value = line.parse().unwrap();
        let metadata = object.at("metadata");
        let old_uid = metadata.unset("uid").unwrap();
        let managers = metadata.unset("managedFields");
        for owner in metadata.each("ownerReferences") {
            owner.set("uid", Value::clone(&uids[&owner["uid"]]));
        }
        let stored = cluster.apply(&object);
        uids.insert(old_uid, stored["metadata"]["uid"].clone());
        let kind = Kind::of(&object).unwrap();
        if kind == Kind::Crd {
            cluster.wait_for_definitions();
        } else if object["status"]["conditions"].is_set() {
            let status = json!({"status": object["status"]});
            cluster.merge(&format!("{}/status", path_of(&object)), &status);
        }
        cluster.merge(
            &path_of(&object),
            &json!({"metadata": {"managedFields": managers}}),
        );
    }
}

#[test]
fn what_format_1_stored_runs_on_with_no_restart_and_the_same_ca() {
    let cluster = Cluster::start();
    for kind in [
        Kind::KnativeService,
        Kind::VirtualService,
        Kind::ScaledObject,
    ] {
        cluster.define(kind);
    }
    restore(&cluster, "tests/fixtures/format-1.jsonl");
    let authority = || {
        let secret = cluster.get(Kind::Secret, HOME, "usher-certificates");
        ["ca.crt", "ca.key"].map(|key| secret.as_ref().unwrap()["data"][key].clone())
    };
    let before = (templates(&cluster), authority());
    assert!(before.0.len() > 15);

    // First only the image is new, and then the whole install.
    let port = free_port();
    let manager = cluster.serve(port, MESH);
    manager.wait_until_ready();
    manager.comes_to_rest();
    assert_eq!((templates(&cluster), authority()), before);
    drop(manager);

    cluster.install(port, MESH);
    let manager = cluster.serve(port, MESH);
    cluster.wait_for_hooks();
    manager.comes_to_rest();
    assert_eq!((templates(&cluster), authority()), before);
    let iris = cluster.appears(Kind::InferenceService, "iris");
    assert!(iris["status"]["annotations"]["kserve-usher/version"].is_set());
    assert!(cluster.verdict(Kind::InferenceService, "iris").is_true());
    assert!(cluster.verdict(Kind::InferenceGraph, "pricing").is_true());
}

#[test]
fn what_format_2_stored_keeps_its_pods_its_routes_and_its_hooks() {
    let site = llm::Site::bare(Cluster::start());
    let cluster = &site.cluster;
    cluster.delete(Kind::ConfigMap, HOME, "inferenceservice-config");
    let routes = [Kind::Ingress, Kind::HttpRoute, Kind::VirtualService];
    let others = [
        Kind::KnativeService,
        Kind::ScaledObject,
        Kind::Gateway,
        Kind::InferencePool,
    ];
    for kind in routes[1..].iter().chain(&others) {
        cluster.define(*kind);
    }
    site.define("v1alpha2");
    restore(cluster, "tests/fixtures/format-2.jsonl");
    let essence = || {
        let routes = routes.iter().flat_map(|kind| cluster.list(*kind, TEAM));
        let routes = routes.map(|it| [it["metadata"]["uid"].clone(), it["spec"].clone()]);
        let binding = cluster.get(Kind::ClusterRoleBinding, "", "team-writer-epp-auth-rb");
        let knative = cluster.appears(Kind::KnativeService, "flowers-predictor");
        json!({
            "templates": templates(cluster),
            "routes": Vec::from_iter(routes),
            "binding": binding.unwrap()["metadata"]["uid"],
            "visibility": knative.label("networking.knative.dev/visibility"),
        })
    };
    let before = essence();
    assert!(
        before["templates"]["copied-predictor"]
            .to_string()
            .contains("Bearer made-up")
    );
    let is_as_before = || {
        let changes = json_patch::diff(&before, &essence());
        assert!(changes.is_empty(), "{changes:#}");
    };

    // First only the image is new, and then the whole install.
    let port = free_port();
    let manager = cluster.serve(port, MESH);
    let second = site.spawn(&cluster.url(), &["--llm=only", "--metrics-secure=false"]);
    for one in [&manager, &second] {
        one.wait_until_ready();
        one.comes_to_rest();
    }
    is_as_before();
    drop(manager);

    cluster.install(port, MESH);
    let hooks = cluster.list(Kind::MutatingWebhookConfiguration, "");
    assert_eq!(
        Vec::from_iter(hooks.iter().map(Json::name)),
        [MUTATING_HOOKS]
    );
    assert!(hooks[0]["webhooks"][0]["clientConfig"]["caBundle"].is_set());
    let manager = cluster.serve(port, MESH);
    cluster.wait_for_hooks();
    manager.comes_to_rest();
    is_as_before();
    let held = ["copied-predictor", "inherited-predictor"];
    assert_mentions(&cluster.usher(&["status"]).out, &held);
    let released = cluster.usher(&["diff", "--released", "-n", TEAM]).out;
    assert!(released.contains("(hidden)") && !released.contains("Bearer made-up"));
    cluster.apply(&service("later"));
    cluster.becomes_ready(Kind::InferenceService, "later");
    cluster.appears(Kind::Ingress, "later");
}

/// Gives a stock runtime the spec that an earlier installer wrote.
fn age(cluster: &Cluster, name: &str, edit: impl Fn(&mut Value)) {
    let mut runtime = cluster.get(Kind::ClusterServingRuntime, "", name).unwrap();
    edit(runtime.at("spec"));
    let digest = Sha256::digest(runtime["spec"].to_string());
    let digest = String::from_iter(digest.iter().take(16).map(|byte| format!("{byte:02x}")));
    let metadata = json!({"annotations": {"kserve-usher/installed-spec": digest}});
    let body = json!({"metadata": metadata, "spec": runtime["spec"]});
    let earlier = object(Kind::ClusterServingRuntime, name, body);
    let patch = format!("{}?fieldManager=usher-install", path_of(&earlier));
    cluster.merge(&patch, &earlier);
}

#[test]
fn stock_runtimes_that_are_in_use_change_only_when_asked() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    let image = |name| {
        let runtime = cluster.get(Kind::ClusterServingRuntime, "", name).unwrap();
        runtime["spec"]["containers"][0]["image"].clone()
    };
    for name in ["kserve-sklearnserver", "kserve-pmmlserver"] {
        age(&cluster, name, |spec| {
            spec["containers"][0].set("image", "server:old")
        });
    }
    // The boosted model gets a runtime of its own, which the stock `kserve-xgbserver` would
    // outrank.
    cluster.delete(Kind::ClusterServingRuntime, "", "kserve-xgbserver");
    let formats = json!([{"name": "xgboost", "autoSelect": true}]);
    let containers = json!([{"name": "kserve-container", "image": "own:1"}]);
    let spec = json!({"supportedModelFormats": formats, "containers": containers});
    cluster.apply(&object(
        Kind::ClusterServingRuntime,
        "own",
        json!({"spec": spec}),
    ));
    let mut boosted = service("boosted");
    boosted["spec"]["predictor"]["model"]["modelFormat"].set("name", "xgboost");
    for model in [service("iris"), boosted] {
        cluster.apply(&model);
        cluster.becomes_ready(Kind::InferenceService, model.name());
    }
    manager.comes_to_rest();
    let before = templates(&cluster);

    let said = cluster.install(manager.port, CLUSTER_SCOPE);
    assert_mentions(
        &said,
        &[
            "kserve-sklearnserver left as it is",
            "kserve-xgbserver left as it is",
            "--update-runtimes",
        ],
    );
    assert_eq!(image("kserve-sklearnserver"), "server:old");
    assert_ne!(image("kserve-pmmlserver"), "server:old");
    manager.comes_to_rest();
    assert_eq!(templates(&cluster), before);

    cluster.install(manager.port, &["--update-runtimes"]);
    assert_ne!(image("kserve-sklearnserver"), "server:old");
    assert!(
        cluster
            .get(Kind::ClusterServingRuntime, "", "kserve-xgbserver")
            .is_some()
    );
}
