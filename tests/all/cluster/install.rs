//! Installing and removing.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    manager::{CLUSTER_SCOPE, HOME, MUTATING_HOOKS, NAMESPACE_SCOPE},
    objects::{self, object, service},
    process::{free_port, usher},
    until,
};
use serde_json::{Value, json};
use usher::api::{Json, Kind, keys};

/// Installs, serves a model, installs again, and uninstalls.
fn life_cycle(cluster: &Cluster, scope: &[&str], options: &[&str]) {
    let port = free_port();
    let flags = [scope, options].concat();
    cluster.install(port, &flags);
    let manager = cluster.serve(port, scope);
    cluster.wait_for_hooks();
    cluster.apply(&service("iris"));
    cluster.becomes_ready(Kind::InferenceService, "iris");
    cluster.usher(&["doctor"]).success();
    cluster.usher(&["doctor", "iris"]).success();
    let again = cluster.install(port, &flags);
    assert!(
        !again.contains("created") && !again.contains("updated"),
        "{again}"
    );

    let running = cluster.appears(Kind::Deployment, "iris-predictor");
    assert_mentions(
        &cluster.usher(&["uninstall"]).success(),
        &["new model pods"],
    );
    drop(manager);
    assert_eq!(cluster.appears(Kind::Deployment, "iris-predictor"), running);
    assert_eq!(
        cluster.appears(Kind::InferenceService, "iris")["metadata"]["finalizers"].items(),
        [] as [Value; 0]
    );
    for kind in [
        Kind::MutatingWebhookConfiguration,
        Kind::ValidatingWebhookConfiguration,
        Kind::ClusterRole,
        Kind::Role,
        Kind::Secret,
        Kind::ServiceAccount,
    ] {
        assert!(
            cluster
                .list(kind, "")
                .iter()
                .all(|left| !left.name().starts_with("usher")),
            "{kind}"
        );
    }
}

#[test]
fn in_cluster_scope() {
    life_cycle(&Cluster::start(), CLUSTER_SCOPE, &[]);
}

#[test]
fn in_namespace_scope() {
    let cluster = Cluster::start();
    life_cycle(&cluster, NAMESPACE_SCOPE, &[]);
    assert_eq!(
        cluster.get(Kind::Crd, "", &Kind::ClusterServingRuntime.resource()),
        None
    );
}

#[test]
fn over_kubeflows_roles() {
    let cluster = Cluster::start();
    let names = ["admin", "edit", "view"].map(|role| format!("kubeflow-kserve-{role}"));
    let labels = json!({"app": "kubeflow", "app.kubernetes.io/name": "kubeflow"});
    for name in &names {
        let role = object(
            Kind::ClusterRole,
            name,
            json!({"metadata": {"labels": labels}}),
        );
        cluster.apply_as("python-httpx", &role).unwrap();
    }
    life_cycle(&cluster, CLUSTER_SCOPE, &["--kubeflow"]);
    names.iter().for_each(|name| {
        assert_eq!(
            cluster.get(Kind::ClusterRole, "", name).unwrap()["metadata"]["labels"],
            labels
        )
    });
}

#[test]
fn a_conflict_stops_it_before_anything_is_written() {
    let cluster = Cluster::start();
    let key = "rbac.authorization.kubeflow.org/aggregate-to-kubeflow-view";
    cluster
        .apply_as(
            "python-httpx",
            &object(
                Kind::ClusterRole,
                "kubeflow-kserve-view",
                json!({"metadata": {"labels": {key: "false"}}}),
            ),
        )
        .unwrap();
    let stopped = cluster.usher(&["install", "--kubeflow", "--wait=false"]);
    assert_eq!(stopped.code, 1);
    assert_mentions(
        &stopped.err,
        &[
            "ClusterRole kubeflow-kserve-view",
            key,
            "python-httpx",
            "--force-conflicts",
        ],
    );
    assert!(cluster.list(Kind::Crd, "").is_empty());
    cluster
        .usher(&["install", "--kubeflow", "--wait=false", "--force-conflicts"])
        .success();
    assert_eq!(
        cluster
            .get(Kind::ClusterRole, "", "kubeflow-kserve-view")
            .unwrap()
            .label(key),
        Some("true")
    );
}

#[test]
fn hooks_wait_for_the_pods_which_fit_the_restricted_profile() {
    let cluster = Cluster::start();
    [
        Kind::ServiceMonitor,
        Kind::PrometheusRule,
        Kind::Certificate,
        Kind::Issuer,
    ]
    .into_iter()
    .for_each(|kind| cluster.define(kind));
    let restricted =
        json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
    cluster.apply(&object(Kind::Namespace, HOME, restricted));
    std::thread::scope(|scope| {
        let installer = scope.spawn(|| {
            cluster.usher(&[
                "install",
                "--monitoring",
                "--network-policy",
                "--cert-manager",
                "--timeout=15s",
            ])
        });
        until("the last object before the hooks", || {
            cluster
                .get(Kind::ConfigMap, HOME, "usher-dashboard")
                .is_some()
        });
        assert!(
            cluster
                .list(Kind::MutatingWebhookConfiguration, "")
                .is_empty()
        );
        let mut pod = objects::pod_of(&cluster.get(Kind::Deployment, HOME, "usher").unwrap());
        pod["metadata"]["namespace"] = HOME.into();
        cluster.try_create(&pod).unwrap();
        cluster.roll_out(HOME);
        // No pod stands behind the Service.
        let late = installer.join().unwrap();
        assert_mentions(
            &late.err,
            &["--timeout", "to reach the hooks", "webhookPort"],
        );
    });
    assert_eq!(
        cluster.list(Kind::MutatingWebhookConfiguration, "").len(),
        1
    );
}

#[test]
fn what_is_the_users_is_left_alone_until_a_purge() {
    let cluster = Cluster::start();
    cluster.define(Kind::TrainedModel);
    let theirs = cluster
        .get(Kind::Crd, "", &Kind::TrainedModel.resource())
        .unwrap();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    let config = cluster.merge(
        &path(Kind::ConfigMap, HOME, keys::CONFIG_MAP),
        &json!({"data": {"service": "{}"}}),
    );
    let runtime = cluster.merge(
        &path(Kind::ClusterServingRuntime, "", "kserve-xgbserver"),
        &json!({"spec": {"disabled": true}}),
    );
    cluster.install(manager.port, CLUSTER_SCOPE);
    assert_eq!(
        cluster.get(Kind::ConfigMap, HOME, keys::CONFIG_MAP),
        Some(config)
    );
    assert_eq!(
        cluster.get(Kind::ClusterServingRuntime, "", "kserve-xgbserver"),
        Some(runtime)
    );

    cluster.apply(&service("iris"));
    cluster.becomes_ready(Kind::InferenceService, "iris");
    // An uninstall that was cut short would leave the mutating hooks deleted.
    cluster.delete(Kind::MutatingWebhookConfiguration, "", MUTATING_HOOKS);
    drop(manager);
    cluster.usher(&["uninstall", "--purge"]).success();
    until("only the user's CRD to be left", || {
        cluster.list(Kind::Crd, "").len() == 1
    });
    assert_eq!(cluster.list(Kind::Crd, "")[0]["spec"], theirs["spec"]);
    assert_eq!(cluster.get(Kind::InferenceService, TEAM, "iris"), None);
}

#[test]
fn a_repeat_keeps_the_image_and_the_scope_and_a_purge_stays_within_it() {
    let cluster = Cluster::start();
    cluster.add_namespace("left");
    let install = |flags: &[&str]| cluster.usher(&[&["install", "--wait=false"], flags].concat());
    install(&["--watch-namespaces=team,left", "--image=usher:own"]).success();
    install(&[]).success();
    assert_eq!(cluster.list(Kind::Role, "left").len(), 1);
    assert_mentions(
        &install(&["--reset-values"]).err,
        &["--watch-namespaces=left,team"],
    );
    install(NAMESPACE_SCOPE).success();
    assert_mentions(
        &cluster
            .get(Kind::Deployment, HOME, "usher")
            .unwrap()
            .to_string(),
        &["usher:own"],
    );
    assert!(cluster.list(Kind::Role, "left").is_empty());

    let mut spared = service("spared");
    spared["metadata"]["namespace"] = "left".into();
    until("the hooks to let go of the namespace", || {
        cluster.apply_as("test", &spared).is_ok()
    });
    assert_mentions(
        &cluster.usher(&["uninstall", "--purge"]).success(),
        &["CRDs were kept", "left/spared"],
    );
    assert!(
        cluster
            .get(Kind::InferenceService, "left", "spared")
            .is_some()
    );
}

#[test]
fn the_printed_manifests_go_in_with_a_plain_apply() {
    let cluster = Cluster::start();
    cluster
        .kubectl(&["apply", "-k", "deploy/kustomize/crds"], "")
        .success();
    cluster.wait_for_definitions();
    let printed = cluster
        .as_admin(usher(&["install", "--dry-run"]), "")
        .success();
    assert_mentions(
        &cluster.kubectl(&["apply", "-f", "-"], &printed).success(),
        &["deployment.apps/usher created"],
    );
    until("kubectl to explain a field", || {
        let explained = cluster.kubectl(&["explain", "isvc.spec.predictor.model.storageUri"], "");
        explained.out.contains("Where the model is")
    });
}
