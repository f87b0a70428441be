//! What the reconcilers say and do beyond making children.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path, path_of},
    manager::{CLUSTER_SCOPE, NAMESPACE_SCOPE},
    objects::{self, annotated, graph, object, pod_of, service},
    process::free_port,
    until,
};
use serde_json::json;
use usher::api::{
    Json,
    Kind::{self, Deployment, InferenceGraph, InferenceService, TrainedModel},
    keys,
};

#[test]
fn the_main_flows_run_in_either_scope() {
    for scope in [CLUSTER_SCOPE, NAMESPACE_SCOPE] {
        let cluster = Cluster::start();
        let manager = cluster.run_usher(scope);
        cluster
            .kubectl(
                &[
                    "apply",
                    "-f",
                    "examples/trained-model.yaml",
                    "-f",
                    "examples/graph.yaml",
                ],
                "",
            )
            .success();
        cluster.becomes_ready(InferenceGraph, "pricing");
        cluster.becomes_ready(TrainedModel, "tenant-a");
        assert_mentions(
            &cluster.appears(Kind::ConfigMap, "modelconfig-shared-0")["data"].to_string(),
            &["tenant-a"],
        );

        let stop = |value| {
            cluster.merge(
                &path(InferenceService, TEAM, "linear"),
                &json!({"metadata": {"annotations": {keys::STOP: value}}}),
            )
        };
        stop("true");
        cluster.disappears(Deployment, "linear-predictor");
        cluster.reports(InferenceService, "linear", "Stopped");
        stop("false");
        cluster.becomes_ready(InferenceService, "linear");

        cluster.delete(InferenceService, TEAM, "shared");
        cluster.disappears(TrainedModel, "tenant-a");
        cluster.disappears(InferenceService, "shared");
        assert_eq!(
            manager.metric(&["rest_client_requests_total", "403"]),
            0.0,
            "{}",
            manager.process.log()
        );
    }
}

#[test]
fn whatever_blocks_a_service_is_in_its_status() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let stranger = cluster.apply(&objects::deployment(
        "taken-predictor",
        TEAM,
        &json!({"name": "a", "image": "a"}),
    ));
    cluster.apply(&service("taken"));
    assert_mentions(
        &cluster.reports(InferenceService, "taken", "NameTaken"),
        &["taken-predictor"],
    );
    assert_eq!(cluster.appears(Deployment, "taken-predictor"), stranger);

    let [runtime, mut demand] = objects::read(["examples/runtime.yaml".into()])
        .try_into()
        .unwrap();
    demand.at("metadata").set("namespace", TEAM);
    cluster.apply(&demand);
    assert_mentions(
        &cluster.reports(InferenceService, "demand", "NoSupportingRuntime"),
        &["catboost"],
    );
    cluster.apply(&object(Kind::ServingRuntime, "catboost", runtime));
    cluster.becomes_ready(InferenceService, "demand");
    until("the event", || {
        cluster.events("demand", "InferenceServiceReady") == 1
    });

    cluster.apply(&graph("chain", "absent"));
    assert_mentions(
        &cluster.reports(InferenceGraph, "chain", "ServiceNotFound"),
        &["absent"],
    );

    cluster.apply(&service("download"));
    let pod = cluster.apply(&pod_of(&cluster.appears(Deployment, "download-predictor")));
    let failed = json!({
        "name": keys::INITIALIZER_CONTAINER,
        "state": {"terminated": {"exitCode": 1, "reason": "Error", "message": "no such bucket"}},
    });
    cluster.merge(
        &format!("{}/status", path_of(&pod)),
        &json!({"status": {"initContainerStatuses": [failed]}}),
    );
    assert_mentions(
        &cluster.reports(InferenceService, "download", "ModelLoadFailed"),
        &["no such bucket"],
    );
    let tree = cluster.usher(&["doctor", "download"]);
    assert_eq!(tree.code, 1);
    assert_mentions(
        &tree.out,
        &[
            "Deployment download-predictor: not ready",
            "└─ Pod download-predictor",
            "no such bucket",
        ],
    );

    a_full_quota_is_told(&cluster);
}

fn a_full_quota_is_told(cluster: &Cluster) {
    let quota = json!({"metadata": {"name": "full"}, "spec": {"hard": {"services": "0"}}});
    cluster
        .api
        .post("/api/v1/namespaces/team/resourcequotas", &quota)
        .unwrap();
    let counted = json!({"status": {"hard": {"services": "0"}, "used": {"services": "0"}}});
    cluster.merge(
        "/api/v1/namespaces/team/resourcequotas/full/status",
        &counted,
    );
    cluster.apply(&service("over"));
    assert_mentions(
        &cluster.reports(InferenceService, "over", "ReconcileFailed"),
        &["exceeded quota"],
    );
}

#[test]
fn it_mends_its_own_fields_and_keeps_those_of_others() {
    let cluster = Cluster::start();
    let mut manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&annotated(service("iris"), "dropped", "later"));
    cluster.becomes_ready(InferenceService, "iris");
    let containers = json!([
        {"name": keys::MODEL_CONTAINER, "image": "tampered"},
        {"name": "sidecar", "image": "theirs"},
    ]);
    let edit = json!({
        "spec": {
            "replicas": 4,
            "template": {
                "metadata": {"annotations": {"theirs": "1"}},
                "spec": {"containers": containers},
            },
        },
    });
    cluster
        .apply_as("other-tool", &object(Deployment, "iris-predictor", edit))
        .unwrap();
    cluster.apply(&service("iris"));
    let spec = || cluster.appears(Deployment, "iris-predictor")["spec"].take();
    until("the repair", || {
        ["tampered", "dropped"]
            .iter()
            .all(|word| !spec().to_string().contains(word))
    });
    let template = &spec()["template"];
    assert!(
        spec()["replicas"] == 4
            && template.annotation("theirs").is_some()
            && template["spec"]["containers"].named("sidecar").is_some()
    );

    cluster.becomes_ready(InferenceService, "iris");
    manager.comes_to_rest();
    manager.process.restart();
    manager.comes_to_rest();
    assert_eq!(manager.writes(), 0.0);
}

#[test]
fn optional_apis_are_used_as_they_arrive() {
    let cluster = Cluster::start();
    let port = free_port();
    cluster.install(port, CLUSTER_SCOPE);
    let mut manager = cluster.serve(port, &["--missing-knative=warn"]);
    cluster.wait_for_hooks();
    cluster
        .kubectl(
            &[
                "apply",
                "-f",
                "examples/knative.yaml",
                "-f",
                "examples/keda.yaml",
            ],
            "",
        )
        .success();
    cluster.reports(InferenceService, "flowers", "ServerlessModeRejected");
    assert_mentions(
        &cluster.reports(InferenceService, "ranker", "APINotInstalled"),
        &["KEDA"],
    );
    cluster.appears(Deployment, "ranker-predictor");
    until("the event", || {
        cluster.events("flowers", "ServerlessModeRejected") == 1
    });
    manager.process.restart();

    cluster.define(Kind::KnativeService);
    cluster.define(Kind::ScaledObject);
    cluster.becomes_ready(InferenceService, "flowers");
    cluster.becomes_ready(InferenceService, "ranker");
    cluster.define(Kind::VirtualService);
    cluster.appears(Kind::VirtualService, "flowers");
    assert_eq!(
        ["ServerlessModeRejected", "VirtualServiceCRDNotFound"]
            .map(|reason| cluster.events("flowers", reason)),
        [1, 1]
    );
}

#[test]
fn every_replica_admits_and_one_leads() {
    let cluster = Cluster::start();
    let port = free_port();
    cluster.install(port, CLUSTER_SCOPE);
    let mut leader = cluster.serve(free_port(), &["--leader-elect"]);
    until("a leader", || {
        leader.metric(&["leader_election_master_status"]) == 1.0
    });
    let follower = cluster.serve(port, &["--leader-elect"]);
    cluster.wait_for_hooks();
    cluster.apply(&service("first"));
    cluster.becomes_ready(InferenceService, "first");
    assert_eq!(
        follower.metric(&["controller_runtime_reconcile_total"]),
        0.0
    );

    assert!(leader.process.terminate().success());
    cluster.apply(&service("second"));
    cluster.becomes_ready(InferenceService, "second");
}
