//! A network or an API server that misbehaves.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    manager::CLUSTER_SCOPE,
    objects::{self, object, service},
    process::{free_port, run},
    relay::{Fault, Proxy, Wire},
    until,
};
use serde_json::json;
use std::{fs, process::Command};
use usher::api::{
    Json,
    Kind::{self, Deployment, InferenceService},
    keys,
};

fn set_model(cluster: &Cluster, uri: &str) {
    cluster.merge(
        &path(InferenceService, TEAM, "iris"),
        &json!({"spec": {"predictor": {"model": {"storageUri": uri}}}}),
    );
}

fn model(cluster: &Cluster) -> String {
    cluster.appears(Deployment, "iris-predictor")["spec"]["template"]
        .annotation(keys::SOURCE_URI)
        .unwrap()
        .to_owned()
}

fn serves_iris(cluster: &Cluster) {
    cluster.apply(&service("iris"));
    cluster.becomes_ready(InferenceService, "iris");
}

fn outlives_silence(cluster: &Cluster, wire: &Wire, scheme: &str) {
    let _manager = cluster.run_usher_through(
        &format!("{scheme}://127.0.0.1:{}", wire.port()),
        CLUSTER_SCOPE,
    );
    serves_iris(cluster);
    wire.silence();
    cluster.apply(&service("after"));
    cluster.appears(Deployment, "after-predictor");
}

#[test]
fn a_silent_connection_is_noticed_over_http_2() {
    let cluster = Cluster::start();
    outlives_silence(&cluster, &Wire::to(cluster.port), "https");
}

#[test]
fn a_silent_connection_is_noticed_over_http_1() {
    let cluster = Cluster::start();
    let proxy = Proxy::new(&cluster);
    outlives_silence(&cluster, &Wire::to(proxy.port()), "http");
}

#[test]
fn a_new_leader_writes_nothing_from_a_cache_that_it_has_not_checked() {
    let cluster = Cluster::start();
    let port = free_port();
    cluster.install(port, CLUSTER_SCOPE);
    let mut leader = cluster.serve(port, &["--leader-elect"]);
    cluster.wait_for_hooks();
    serves_iris(&cluster);
    let proxy = Proxy::new(&cluster);
    proxy.fail(&["/inferenceservices?watch"], Fault::NoAnswer);
    let follower = cluster.serve_through(&proxy.url(), free_port(), &["--leader-elect"]);
    until("the follower's list", || proxy.faults() > 0);
    proxy.fail(&["GET", "/inferenceservices?"], Fault::Status(500));

    set_model(&cluster, "s3://models/new");
    until("the edit", || model(&cluster) == "s3://models/new");
    leader.process.terminate();
    follower.comes_to_rest();
    assert_eq!(model(&cluster), "s3://models/new");
    assert!(
        !proxy
            .calls()
            .iter()
            .any(|call| call.starts_with("PUT") && !call.contains("/leases/"))
    );

    proxy.recover();
    cluster.remove_hooks();
    set_model(&cluster, "s3://models/newer");
    until("the next edit", || model(&cluster) == "s3://models/newer");
}

#[test]
fn a_restored_etcd_is_noticed() {
    let mut cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let [live, backup] = ["etcd", "backup"].map(|name| cluster.directory.path().join(name));
    cluster.etcd.signal("STOP");
    run(Command::new("cp").arg("-R").arg(&live).arg(&backup), "").success();
    cluster.etcd.signal("CONT");
    for count in 0..200 {
        cluster.merge(
            &path(Kind::Namespace, "", TEAM),
            &json!({"metadata": {"labels": {"count": count.to_string()}}}),
        );
    }
    serves_iris(&cluster);

    cluster.apiserver.kill();
    cluster.etcd.kill();
    fs::remove_dir_all(&live).unwrap();
    fs::rename(backup, live).unwrap();
    cluster.etcd.restart();
    cluster.apiserver.restart();
    cluster.wait_until_up();
    until("a create", || {
        cluster.apply_as("test", &service("new")).is_ok()
    });
    cluster.appears(Deployment, "new-predictor");
    assert_eq!(cluster.get(Deployment, TEAM, "iris-predictor"), None);
}

#[test]
fn a_pause_is_honoured_and_holds_up_no_other_kind() {
    let cluster = Cluster::start();
    let proxy = Proxy::new(&cluster);
    let manager = cluster.run_usher_through(&proxy.url(), CLUSTER_SCOPE);
    serves_iris(&cluster);
    proxy.fail(&["PUT", "/deployments/"], Fault::Pause(200));
    set_model(&cluster, "s3://models/new");
    until("several tries", || {
        manager.metric(&["workqueue_retries_total"]) >= 4.0
    });
    assert_eq!(proxy.faults(), 1);
    assert!(cluster.verdict(InferenceService, "iris").is_true());
    cluster.apply(&objects::graph("chain", "absent"));
    cluster.reports(Kind::InferenceGraph, "chain", "ServiceNotFound");
}

#[test]
fn a_passing_error_is_told_and_makes_nothing_unready() {
    let cluster = Cluster::start();
    let proxy = Proxy::new(&cluster);
    let _manager = cluster.run_usher_through(&proxy.url(), CLUSTER_SCOPE);
    serves_iris(&cluster);
    proxy.fail(&["PUT", "/deployments/"], Fault::Status(500));
    set_model(&cluster, "s3://models/new");
    assert_mentions(
        &cluster.reports(InferenceService, "iris", "ReconcileFailed"),
        &["iris-predictor", "injected"],
    );
    until("several tries", || proxy.faults() >= 4);
    assert!(cluster.verdict(InferenceService, "iris").is_true());
    assert_eq!(
        ["InternalError", "InferenceServiceNotReady"].map(|reason| cluster.events("iris", reason)),
        [1, 0]
    );

    proxy.recover();
    cluster.reports(InferenceService, "iris", "RollingOut");
    assert_eq!(model(&cluster), "s3://models/new");
}

#[test]
fn a_kind_that_may_only_be_listed_is_kept_up_with() {
    let cluster = Cluster::start();
    let port = free_port();
    cluster.install(port, CLUSTER_SCOPE);
    let mut role = cluster.get(Kind::ClusterRole, "", "usher.kserve").unwrap();
    for rule in role
        .each("rules")
        .iter_mut()
        .filter(|rule| rule["resources"][0] == "servingruntimes")
    {
        rule.set("verbs", ["list"]);
    }
    cluster.merge(
        &path(Kind::ClusterRole, "", "usher.kserve"),
        &json!({"rules": role["rules"]}),
    );
    let manager = cluster.serve(port, CLUSTER_SCOPE);
    cluster.wait_for_hooks();
    until("the refusal", || {
        manager.metric(&["usher_permission_missing", "watch"]) == 1.0
    });

    let [runtime, mut demand] = objects::read(["examples/runtime.yaml".into()])
        .try_into()
        .unwrap();
    demand.at("metadata").set("namespace", TEAM);
    cluster.apply(&demand);
    cluster.apply(&object(Kind::ServingRuntime, "catboost", runtime));
    cluster.becomes_ready(InferenceService, "demand");
}

#[test]
fn a_follower_lists_from_the_cache_and_discovery_is_one_call() {
    let cluster = Cluster::start();
    let port = free_port();
    cluster.install(port, CLUSTER_SCOPE);
    let proxy = Proxy::new(&cluster);
    proxy.fail(&["/leases"], Fault::Status(500));
    cluster
        .serve_through(&proxy.url(), port, &["--leader-elect"])
        .wait_until_ready();
    let calls = proxy.calls();
    let lists: Vec<_> = calls
        .iter()
        .filter(|call| call.contains("?labelSelector="))
        .collect();
    assert!(
        lists.len() > 5 && lists.iter().all(|call| call.contains("resourceVersion=")),
        "{lists:#?}"
    );
    assert!(
        calls.contains(&"GET /apis".into())
            && !calls.contains(&"GET /apis/serving.kserve.io/v1beta1".into())
    );
}

#[test]
fn a_stuck_worker_shows_in_the_metrics() {
    let cluster = Cluster::start();
    let proxy = Proxy::new(&cluster);
    let manager = cluster.run_usher_through(&proxy.url(), CLUSTER_SCOPE);
    serves_iris(&cluster);
    proxy.fail(&["PUT", "/deployments/"], Fault::NoAnswer);
    set_model(&cluster, "s3://models/new");
    until("the stuck worker to show", || {
        manager.metric(&["workqueue_longest_running_processor_seconds"]) > 1.0
    });
    assert!(manager.metric(&["workqueue_unfinished_work_seconds"]) > 1.0);
}
