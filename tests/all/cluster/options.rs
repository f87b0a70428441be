//! A service's own routing, scaling and download settings, as a real API server takes them.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path, path_of},
    eventually,
    manager::CLUSTER_SCOPE,
    objects::{annotated, graph, pod_of, service, templates},
    until,
};
use serde_json::{Value, json};
use usher::api::{
    Json,
    Kind::{self, Deployment, Hpa, HttpRoute, InferenceGraph, InferenceService, Ingress},
};

fn annotate(cluster: &Cluster, kind: Kind, name: &str, annotations: &Value) {
    let patch = json!({"metadata": {"annotations": annotations}});
    cluster.merge(&path(kind, TEAM, name), &patch);
}

fn has_url(cluster: &Cluster, kind: Kind, name: &str, url: &str) {
    until(url, || cluster.appears(kind, name)["status"]["url"] == url);
}

fn every_type_of_metric() -> Value {
    let each = json!({"type": "AverageValue", "averageValue": "500m"});
    let selector = json!({
        "matchLabels": {"queue": "a"},
        "matchExpressions": [{"key": "zone", "operator": "Exists"}],
    });
    let share = json!({"type": "Utilization", "averageUtilization": 60});
    json!([
        {"type": "Resource", "resource": {"name": "cpu", "target": each}},
        {"type": "ContainerResource", "containerResource": {"name": "memory", "container": "kserve-container", "target": share}},
        {"type": "Pods", "pods": {"metric": {"name": "queue"}, "target": each}},
        {"type": "External", "external": {"metric": {"name": "lag", "selector": selector}, "target": each}},
        {"type": "Object", "object": {
            "describedObject": {"kind": "Service", "name": "door"},
            "metric": {"name": "hits"},
            "target": {"type": "Value", "value": "2k"},
        }},
    ])
}

#[test]
fn settings_come_and_go_and_restart_nothing() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.apply(&service("iris"));
    cluster.apply(&graph("chain", "iris"));
    cluster.becomes_ready(InferenceGraph, "chain");
    has_url(
        &cluster,
        InferenceGraph,
        "chain",
        "http://chain.team.svc.cluster.local",
    );
    let pods = || Vec::from_iter(templates(&cluster).into_values());
    let before = pods();

    let metrics = every_type_of_metric();
    let mut all = json!({
        "kserve-usher/hpa-metrics": metrics.to_string(),
        "kserve-usher/ingress-class": "inner",
        "kserve-usher/tls-secret": "own",
    });
    annotate(&cluster, InferenceService, "iris", &all);
    all["kserve-usher/expose"] = "true".into();
    annotate(&cluster, InferenceGraph, "chain", &all);
    let missing = cluster.reports(InferenceService, "iris", "IngressClassNotFound");
    assert_mentions(&missing, &["inner", "kserve-usher/ingress-class"]);
    cluster.add_ingress_class("inner");
    for (kind, name, workload) in [
        (InferenceService, "iris", "iris-predictor"),
        (InferenceGraph, "chain", "chain"),
    ] {
        let host = format!("{name}-team.example.com");
        has_url(&cluster, kind, name, &format!("https://{host}"));
        let spec = cluster.appears(Ingress, name)["spec"].take();
        assert_eq!(spec["ingressClassName"], "inner");
        assert!(spec["tls"][0]["secretName"] == "own" && spec["tls"][0]["hosts"][0] == host);
        assert_eq!(cluster.appears(Hpa, workload)["spec"]["metrics"], metrics);
    }
    manager.comes_to_rest();

    let none = Value::from_iter(all.entries().map(|(key, _)| (key, Value::Null)));
    annotate(&cluster, InferenceService, "iris", &none);
    annotate(&cluster, InferenceGraph, "chain", &none);
    has_url(
        &cluster,
        InferenceService,
        "iris",
        "http://iris-team.example.com",
    );
    cluster.disappears(Ingress, "chain");
    assert!(cluster.appears(Ingress, "iris")["spec"]["tls"].is_null());
    let stored = cluster.appears(Hpa, "iris-predictor");
    assert_eq!(stored["spec"]["metrics"].items().len(), 1);
    assert_eq!(pods(), before);
}

#[test]
fn an_exposed_graph_waits_for_its_gateway_and_takes_nobodys_host() {
    let cluster = Cluster::start();
    cluster.define(HttpRoute);
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    cluster.edit_config("ingress", &json!({"enableGatewayApi": true}));
    let exposed = |name: &str| {
        let root = json!({"routerType": "Sequence", "steps": [{"serviceUrl": "http://elsewhere"}]});
        let mut graph = annotated(graph(name, ""), "kserve-usher/expose", "true");
        graph["spec"]["nodes"]["root"] = root;
        annotated(graph, "kserve-usher/gateways", "edge/public/https")
    };
    until("the hook to know the config", || {
        cluster.try_create(&exposed("chain")).is_ok()
    });
    cluster.apply(&exposed("chain"));
    let route = cluster.appears(HttpRoute, "chain");
    assert_eq!(route["spec"]["parentRefs"][0]["sectionName"], "https");
    cluster.appears(Deployment, "chain");
    cluster.roll_out(TEAM);
    cluster.reports(InferenceGraph, "chain", "ParentStatusNotAvailable");
    let accepted = json!({
        "parentRef": route["spec"]["parentRefs"][0],
        "conditions": [{"type": "Accepted", "status": "True"}],
    });
    let status = json!({"status": {"parents": [accepted]}});
    cluster.merge(&format!("{}/status", path_of(&route)), &status);
    has_url(
        &cluster,
        InferenceGraph,
        "chain",
        "http://chain-team.example.com",
    );

    // The service `a` in `b-team` and the graph `a-b` in `team` both get the host `a-b-team`.
    cluster.add_namespace("b-team");
    let mut theirs = service("a");
    theirs["metadata"]["namespace"] = "b-team".into();
    cluster.apply(&theirs);
    until("their place in line", || {
        let theirs = cluster.get(InferenceService, "b-team", "a").unwrap();
        theirs["status"].to_string().contains("a-b-team")
    });
    cluster.apply(&exposed("a-b"));
    cluster.becomes_ready(InferenceGraph, "a-b");
    let message = cluster.reports(InferenceGraph, "a-b", "HostShared");
    assert_mentions(&message, &["a-b-team.example.com"]);
    assert!(cluster.get(HttpRoute, TEAM, "a-b").is_none());

    // A graph holds its host before it is ready.
    let mut theirs = exposed("c");
    theirs["metadata"]["namespace"] = "b-team".into();
    cluster.apply(&theirs);
    eventually("their route", || cluster.get(HttpRoute, "b-team", "c"));
    cluster.apply(&exposed("c-b"));
    cluster.becomes_ready(InferenceGraph, "c-b");
    assert!(cluster.get(HttpRoute, TEAM, "c-b").is_none());
}

#[test]
fn a_download_gets_its_resources_and_a_kill_names_the_annotation() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let iris = annotated(
        service("iris"),
        "storage.kserve.io/initializer-memory-request",
        "4096Mi",
    );
    cluster.apply(&annotated(
        iris,
        "storage.kserve.io/initializer-cpu-limit",
        "50m",
    ));
    let deployment = cluster.appears(Deployment, "iris-predictor");
    let mut pod = pod_of(&deployment);
    pod["metadata"]["labels"]["pod-template-hash"] = "1".into();
    let pod = cluster.apply(&pod);
    let amounts = json!({"cpu": "50m", "memory": "4Gi"});
    assert_eq!(
        pod["spec"]["initContainers"][0]["resources"],
        json!({"requests": amounts, "limits": amounts})
    );

    let seen = json!({"status": {"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1}});
    cluster.merge(&format!("{}/status", path_of(&deployment)), &seen);
    let killed = json!({
        "name": "storage-initializer", "image": "a", "imageID": "a", "ready": false, "restartCount": 0,
        "state": {"terminated": {"reason": "OOMKilled", "exitCode": 137}},
    });
    let status = json!({"status": {"initContainerStatuses": [killed]}});
    cluster.merge(&format!("{}/status", path_of(&pod)), &status);
    let message = cluster.reports(InferenceService, "iris", "OOMKilled");
    assert_mentions(&message, &["storage.kserve.io/initializer-memory-limit"]);
}

#[test]
fn a_latecomer_gets_no_certificate_for_a_host_and_takes_none_away() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let with_tls = |name| annotated(service(name), "kserve-usher/tls-secret", "own");
    cluster.apply(&with_tls("a-b"));
    cluster.becomes_ready(InferenceService, "a-b");
    let first = cluster.appears(Ingress, "a-b");

    cluster.add_namespace("b-team");
    let mut late = with_tls("a");
    late["metadata"]["namespace"] = "b-team".into();
    cluster.apply(&late);
    until("the refusal", || {
        cluster.roll_out("b-team");
        let stored = cluster.get(InferenceService, "b-team", "a").unwrap();
        stored["status"].to_string().contains("HostShared")
    });
    let theirs = cluster.get(Ingress, "b-team", "a").unwrap()["spec"].to_string();
    assert!(theirs.contains("a-predictor-b-team.") && !theirs.contains("a-b-team."));
    assert_eq!(cluster.appears(Ingress, "a-b"), first);
}
