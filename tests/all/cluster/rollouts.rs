//! Roll-outs, budgets and splits, with the test standing in for controllers and kubelets.

use super::permissions::set_rules;
use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path, path_of},
    eventually,
    manager::{CLUSTER_SCOPE, HOME},
    objects::{annotated, pod_of, service},
    until,
};
use serde_json::{Value, json};
use usher::api::{
    Json,
    Kind::{self, Deployment, DisruptionBudget, InferenceService},
    Verdict,
};

fn status(cluster: &Cluster) -> Value {
    cluster.appears(InferenceService, "iris")["status"].take()
}

fn latest(cluster: &Cluster) -> Verdict {
    Verdict::find(&status(cluster), "LatestDeploymentReady").unwrap_or_default()
}

fn edit(cluster: &Cluster, patch: &Value) {
    cluster.merge(&path(InferenceService, TEAM, "iris"), patch);
}

fn set_status(cluster: &Cluster, object: &Value, status: &Value) {
    let path = format!("{}/status", path_of(object));
    cluster.merge(&path, &json!({"status": status}));
}

/// Edits the model, and returns the new pod. An old one goes on serving.
fn begin_rollout(cluster: &Cluster, version: usize) -> Value {
    let uri = format!("s3://models/{version}");
    edit(
        cluster,
        &json!({"spec": {"predictor": {"model": {"storageUri": uri}}}}),
    );
    let deployment = eventually("the new template", || {
        Some(cluster.appears(Deployment, "iris-predictor"))
            .filter(|it| it.to_string().contains(&uri))
    });
    let mut pod = pod_of(&deployment);
    pod["metadata"]["name"] = format!("iris-{version}").into();
    pod["metadata"]["labels"]["pod-template-hash"] = version.to_string().into();
    let pod = cluster.apply(&pod);
    let seen = &deployment["metadata"]["generation"];
    set_status(
        cluster,
        &deployment,
        &json!({"observedGeneration": seen, "replicas": 2}),
    );
    pod
}

fn server(state: &Value) -> Value {
    let server = json!({
        "name": "kserve-container", "image": "a", "imageID": "", "ready": false, "restartCount": 0,
        "state": state,
    });
    json!({"containerStatuses": [server]})
}

#[test]
fn each_cause_of_a_failed_rollout_is_told_once_and_cleared() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&service("iris"));
    cluster.becomes_ready(InferenceService, "iris");
    let wait = |flags: &[&str]| cluster.usher(&[&["wait", "iris", "-n", TEAM], flags].concat());
    wait(&[]).success();
    let unplaced = json!({"type": "PodScheduled", "status": "False", "message": "no GPU"});
    let exit = |reason, code| server(&json!({"terminated": {"reason": reason, "exitCode": code}}));
    let causes = [
        ("OOMKilled", "memory", exit("OOMKilled", 137)),
        ("ModelLoadFailed", "code 0", exit("Completed", 0)),
        (
            "ErrImagePull",
            "absent",
            server(&json!({"waiting": {"reason": "ErrImagePull", "message": "absent"}})),
        ),
        ("Unschedulable", "no GPU", json!({"conditions": [unplaced]})),
        (
            "Evicted",
            "disk",
            json!({"phase": "Failed", "reason": "Evicted", "message": "disk"}),
        ),
    ];
    let count = causes.len();
    for (version, (reason, words, pod_status)) in causes.into_iter().enumerate() {
        let pod = begin_rollout(&cluster, version);
        until("the roll-out to show", || {
            latest(&cluster).reason == "RollingOut"
        });
        assert_mentions(&wait(&["--timeout=0"]).err, &["is not done", "RollingOut"]);
        set_status(&cluster, &pod, &pod_status);
        let failed = wait(&["--patience=0"]);
        assert_eq!(failed.code, 1);
        assert_mentions(&failed.err, &["cannot serve", reason, words]);
        let stored = status(&cluster);
        assert!(Verdict::ready(&stored).is_true());
        assert_mentions(
            stored["modelStatus"]["lastFailureInfo"]["message"].text(),
            &[words],
        );
        let doctor = cluster.usher(&["doctor", "iris", "-n", TEAM]);
        assert_eq!(doctor.code, 1);
        assert_mentions(&doctor.out, &[reason]);
        manager.comes_to_rest();
        assert_eq!(cluster.events("iris", reason), 1);
    }

    let pod = begin_rollout(&cluster, count);
    let ready = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
    set_status(&cluster, &pod, &ready);
    let deployment = cluster.appears(Deployment, "iris-predictor");
    set_status(&cluster, &deployment, &json!({"replicas": 1}));
    wait(&[]).success();
    until("the model to be loaded", || {
        status(&cluster)["modelStatus"]["transitionStatus"] == "UpToDate"
    });
    assert!(status(&cluster)["modelStatus"]["lastFailureInfo"].is_null());
    cluster.usher(&["doctor", "iris", "-n", TEAM]).success();
    let condition = "--for=condition=LatestDeploymentReady";
    cluster
        .kubectl(&["wait", "-n", TEAM, "isvc/iris", condition], "")
        .success();
    assert_eq!(cluster.usher(&["wait", "absent"]).code, 2);
}

#[test]
fn a_new_install_makes_pods_safe_and_no_template_changes() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&service("iris"));
    let deployment = cluster.appears(Deployment, "iris-predictor");
    let server =
        || cluster.try_create(&pod_of(&deployment)).unwrap()["spec"]["containers"][0].take();
    assert_eq!(
        server()["readinessProbe"]["httpGet"]["path"],
        "/v2/health/ready"
    );
    assert_eq!(server()["lifecycle"]["preStop"]["sleep"]["seconds"], 10);
    assert!(!cluster.usher(&["doctor"]).out.contains("safeRollouts"));

    let config = path(Kind::ConfigMap, HOME, "inferenceservice-config");
    cluster.merge(&config, &json!({"data": {"usher": null}}));
    until("the hook to leave pods alone", || {
        server()["lifecycle"].is_null()
    });
    assert_mentions(&cluster.usher(&["doctor"]).success(), &["safeRollouts"]);

    let options = json!({
        "kserve-usher/safe-rollout": "true",
        "kserve-usher/progress-deadline-seconds": "1800",
    });
    edit(&cluster, &json!({"metadata": {"annotations": options}}));
    until("the annotation to act", || server()["lifecycle"].is_set());
    let spec = || cluster.appears(Deployment, "iris-predictor")["spec"].take();
    until("the deadline", || spec()["progressDeadlineSeconds"] == 1800);
    assert_eq!(spec()["template"], deployment["spec"]["template"]);
    cluster
        .kubectl(
            &[
                "annotate",
                "-n",
                TEAM,
                "isvc/iris",
                "kserve-usher/progress-deadline-seconds-",
            ],
            "",
        )
        .success();
    until("the default deadline", || {
        spec()["progressDeadlineSeconds"] == 600
    });
}

#[test]
fn a_split_by_replicas_comes_and_goes_with_its_canary() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let mut iris = annotated(service("iris"), "kserve-usher/canary-split", "replicas");
    iris["spec"]["predictor"]["minReplicas"] = 4.into();
    cluster.apply(&iris);
    cluster.becomes_ready(InferenceService, "iris");
    let selector = || cluster.appears(Kind::Service, "iris-predictor")["spec"]["selector"].take();
    let least = || cluster.appears(Kind::Hpa, "iris-predictor")["spec"]["minReplicas"].take();
    let narrow = selector();

    let next = json!({"name": "next", "model": iris["spec"]["predictor"]["model"]});
    edit(
        &cluster,
        &json!({"spec": {"canary": [{"trafficPercent": 25, "predictor": next}]}}),
    );
    let wide = json!({"serving.kserve.io/inferenceservice": "iris", "component": "predictor"});
    until("the wider selector", || selector() == wide);
    assert_eq!(least(), 4);
    until("the canary to take a replica", || {
        cluster.roll_out(TEAM);
        least() == 3
    });
    // Each Deployment has one pod here.
    until("its share", || {
        status(&cluster)["canaryStatuses"][0]["trafficPercent"] == 50
    });

    edit(&cluster, &json!({"spec": {"canary": null}}));
    until("the earlier state", || selector() == narrow && least() == 4);
}

#[test]
fn a_budget_is_watched_only_once_used_and_needs_its_rule() {
    const KEY: &str = "kserve-usher/max-unavailable";
    let cluster = Cluster::start();
    let mut manager = cluster.run_usher(CLUSTER_SCOPE);
    let role = cluster
        .get(Kind::ClusterRole, "", &format!("usher.{HOME}"))
        .unwrap();
    let rules = role["rules"].items().iter().cloned();
    let (lost, kept): (Vec<_>, Vec<_>) =
        rules.partition(|rule| rule["resources"][0] == "poddisruptionbudgets");
    set_rules(&cluster, &role, &kept, &lost[0], false);
    cluster.apply(&service("iris"));
    cluster.becomes_ready(InferenceService, "iris");
    assert_eq!(manager.metric(&["poddisruptionbudgets"]), 0.0);
    cluster.usher(&["doctor"]).success();

    edit(&cluster, &json!({"metadata": {"annotations": {KEY: "1"}}}));
    let advice = cluster.reports(InferenceService, "iris", "Forbidden");
    assert_mentions(&advice, &["resources: [poddisruptionbudgets]"]);
    assert!(cluster.verdict(InferenceService, "iris").is_true());

    let optional = std::fs::read_to_string("deploy/take-over/disruption-budgets.yaml").unwrap();
    let optional = optional.replace("kserve-controller-manager", "usher");
    cluster.kubectl(&["apply", "-f", "-"], &optional).success();
    assert_eq!(
        cluster.appears(DisruptionBudget, "iris-predictor")["spec"]["maxUnavailable"],
        1
    );
    cluster.reports(InferenceService, "iris", "");
    manager.comes_to_rest();
    assert_eq!(cluster.usher(&["diff"]).success(), "");

    cluster.remove_hooks();
    manager.process.kill();
    edit(&cluster, &json!({"metadata": {"annotations": {KEY: null}}}));
    manager.process.restart();
    cluster.disappears(DisruptionBudget, "iris-predictor");
}
