//! Today's usher over what an earlier one stored.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, path_of},
    manager::{CLUSTER_SCOPE, HOME},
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
        if kind == Kind::Definition {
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
    // So that the boosted model has another runtime, which today's would outrank.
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
