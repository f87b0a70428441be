//! The commands that read a cluster and write nothing.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    manager::{CLUSTER_SCOPE, HOME},
    objects::{annotated, graph, service},
    process::usher,
};
use serde_json::json;
use usher::api::{Json, Kind, keys};

#[test]
fn diff_and_check_show_what_would_happen() {
    let cluster = Cluster::start();
    let mut manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&service("iris"));
    cluster.apply(&graph("chain", "iris"));
    cluster.becomes_ready(Kind::InferenceGraph, "chain");
    manager.comes_to_rest();
    manager.process.kill();
    assert_eq!(cluster.usher(&["diff"]).success(), "");

    let check = |manifest: serde_json::Value| {
        cluster.as_admin(
            usher(&["check", "--cluster", "--deny-warnings", "-"]),
            &manifest.to_string(),
        )
    };
    check(graph("other", "iris")).success();
    assert_mentions(
        &check(annotated(
            service("iris"),
            keys::DEPLOYMENT_MODE,
            "ModelMesh",
        ))
        .out,
        &["cannot change from Standard"],
    );

    let mut config = cluster
        .get(Kind::ConfigMap, HOME, keys::CONFIG_MAP)
        .unwrap();
    config["data"]["router"] = config["data"]["router"]
        .text()
        .replace("v0.20.0", "next")
        .into();
    let preview = cluster.as_admin(usher(&["diff", "--config=-"]), &config.to_string());
    assert_eq!(preview.code, 1);
    assert_mentions(
        &(preview.out + &preview.err),
        &[
            "image: kserve/router:next",
            "Deployment team/chain would restart its pods",
        ],
    );

    let before = cluster.merge(
        &path(Kind::Hpa, TEAM, "iris-predictor"),
        &json!({"spec": {"maxReplicas": 9}}),
    );
    let drifted = cluster.usher(&["diff"]);
    assert_mentions(
        &(drifted.out + &drifted.err),
        &["-  maxReplicas: 9", "1 object would change; 0 workloads"],
    );
    assert_eq!(cluster.appears(Kind::Hpa, "iris-predictor"), before);
    assert_eq!(cluster.usher(&["diff", "--context=absent"]).code, 2);
}

#[test]
fn check_with_no_files_audits_every_stored_object() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.remove_hooks();
    cluster.add_namespace("other");
    let mut broken = service("broken");
    broken["metadata"]["namespace"] = "other".into();
    broken["spec"]["predictor"]["model"]["imagePullPolicy"] = "always".into();
    let mut idle = service("idle");
    idle["spec"]["predictor"]["canaryTrafficPercent"] = 10.into();
    for object in [broken, idle, service("iris"), graph("chain", "iris")] {
        cluster.apply(&object);
    }

    let all = cluster.usher(&["check", "--cluster"]);
    assert_eq!(all.code, 1);
    assert_mentions(
        &all.out,
        &[
            "other/inferenceservices/broken",
            "imagePullPolicy: always",
            "team/inferenceservices/idle",
        ],
    );
    assert_mentions(&all.err, &["1 error, 1 warning"]);
    let strict = ["check", "--cluster", "--deny-warnings", "--namespace", TEAM];
    assert_eq!(cluster.usher(&strict).code, 1);
    cluster
        .usher(&[&strict[..], &["--allow=no-effect"]].concat())
        .success();
    assert_mentions(
        &cluster
            .usher(&["check", "--cluster", "--allow=no-efect"])
            .err,
        &["did you mean no-effect"],
    );
}
