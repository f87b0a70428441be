//! Tests the objects that ModelMesh mode maintains in a namespace, as runtimes, labels and
//! ModelMesh's config change.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    manager::{CLUSTER_SCOPE, HOME},
    mesh::{Mesh, predictor},
    objects::{annotated, object},
    process::free_port,
    until,
};
use serde_json::{Value, json};
use usher::api::{
    Json,
    Kind::{self, Deployment, ServingRuntime},
    keys,
};

/// Returns the connection settings of an etcd that is not there.
fn nowhere() -> String {
    json!({"endpoints": format!("127.0.0.1:{}", free_port())}).to_string()
}

fn runtime(name: &str, format: &str) -> Value {
    let formats = json!([{"name": format, "autoSelect": true}]);
    let spec = json!({
        "multiModel": true,
        "supportedModelFormats": formats,
        "grpcEndpoint": "unix:///run/mesh/a.sock",
        "containers": [{"name": "server", "image": "own"}],
    });
    object(ServingRuntime, name, json!({"spec": spec}))
}

#[test]
fn a_models_status_and_its_pods_follow_the_runtimes() {
    let cluster = Cluster::start();
    let (_mesh, _manager) = Mesh::start(&cluster, CLUSTER_SCOPE);
    let mut model = predictor("old", "model");
    model["spec"]["modelType"]["name"] = "caffe".into();
    cluster.apply(&model);
    cluster.predictor_says("old", "NoSupportingRuntime");

    let scaled = [
        (keys::AUTOSCALER_CLASS, "hpa"),
        (keys::MIN_SCALE, "3"),
        (keys::MAX_SCALE, "5"),
    ];
    let own = scaled
        .iter()
        .fold(runtime("caffe", "caffe"), |runtime, (key, value)| {
            annotated(runtime, key, value)
        });
    assert_mentions(
        &cluster
            .try_create(&annotated(own.clone(), keys::MAX_SCALE, "2"))
            .unwrap_err(),
        &["max-scale"],
    );
    cluster.apply(&own);
    cluster.predictor_says("old", r#""available":true"#);
    let name = "modelmesh-serving-caffe";
    let replicas = |name| cluster.appears(Deployment, name)["spec"]["replicas"].take();
    assert!(cluster.appears(Kind::Hpa, name)["spec"]["maxReplicas"] == 5 && replicas(name) == 3);

    cluster.merge(
        &path(Deployment, TEAM, name),
        &json!({"spec": {"replicas": 4}}),
    );
    let entries = json!({"shared": r#"{"type": "pvc", "name": "shelf"}"#, "broken": "{"});
    cluster.apply(&object(
        Kind::Secret,
        "storage-config",
        json!({"stringData": entries}),
    ));
    cluster.apply(&annotated(own, "edited", "1"));
    until("the claim", || {
        cluster
            .appears(Deployment, name)
            .to_string()
            .contains("/pvc_mounts/shelf")
    });
    assert_eq!(replicas(name), 4);

    cluster.merge(
        &path(ServingRuntime, TEAM, "caffe"),
        &json!({"spec": {"disabled": true}}),
    );
    [Deployment, Kind::Hpa]
        .into_iter()
        .for_each(|kind| cluster.disappears(kind, name));
    cluster.predictor_says("old", "NoSupportingRuntime");

    cluster.apply(&runtime("triton-2.x", "caffe"));
    let owners = || {
        cluster.appears(Deployment, "modelmesh-serving-triton-2.x")["metadata"]["ownerReferences"]
            .take()
    };
    until("the cluster's runtime to be hidden", || {
        owners()[0]["kind"] == "ServingRuntime"
    });
    assert_eq!(owners().items().len(), 1);
}

#[test]
fn the_config_is_reloaded_and_a_bad_one_changes_nothing() {
    let cluster = Cluster::start();
    cluster.define(Kind::ServiceMonitor);
    let (mesh, mut manager) = Mesh::start(&cluster, CLUSTER_SCOPE);
    cluster.appears(Kind::ServiceMonitor, "modelmesh-metrics-monitor");
    let triton = || cluster.appears(Deployment, "modelmesh-serving-triton-2.x");
    let defaults = json!({
        "metadata": {"namespace": HOME},
        "data": {"config-defaults.yaml": "modelMeshImage: {tag: v1}\nmetrics: {enabled: true}"},
    });
    cluster.apply(&object(Kind::ConfigMap, keys::MESH_DEFAULTS_MAP, defaults));
    mesh.configure(
        &cluster,
        "headlessService: false\nMetrics: {enabled: false}",
    );
    cluster.disappears(Kind::ServiceMonitor, "modelmesh-metrics-monitor");
    until("a Service with an address", || {
        cluster.appears(Kind::Service, "modelmesh-serving")["spec"]["clusterIP"] != "None"
    });
    until("the new pods", || {
        triton().to_string().contains("modelmesh:v1")
            && !triton()["spec"].to_string().contains("prometheus")
    });
    manager.comes_to_rest();
    assert_eq!(cluster.usher(&["diff", "--modelmesh"]).success(), "");

    let before = triton();
    mesh.configure(&cluster, "podsPerRuntime: many");
    until("the fault to show", || {
        manager.metric(&["usher_config_section_invalid"]) == 1.0
    });
    manager.process.restart();
    cluster.wait_for_hooks();
    cluster.apply(&predictor("iris", "model"));
    cluster.predictor_says("iris", "podsPerRuntime");
    assert_eq!(triton(), before);

    manager.process.kill();
    mesh.configure(&cluster, "inferenceServiceName: renamed");
    assert_mentions(
        &cluster.usher(&["diff", "--modelmesh"]).err,
        &["team/modelmesh-serving-triton-2.x would be deleted"],
    );
    manager.process.restart();
    cluster.appears(Deployment, "renamed-triton-2.x");
    cluster.disappears(Kind::Service, "modelmesh-serving");
}

#[test]
fn a_namespace_is_served_while_it_has_the_label_and_keeps_its_own_secret() {
    let cluster = Cluster::start();
    let (_mesh, _manager) = Mesh::start(&cluster, CLUSTER_SCOPE);
    let enable = |value| {
        cluster.merge(
            &path(Kind::Namespace, "", TEAM),
            &json!({"metadata": {"labels": {keys::MESH_ENABLED: value}}}),
        )
    };
    let made = [
        (Kind::Secret, keys::MESH_ETCD_SECRET),
        (Kind::ConfigMap, keys::MESH_CONSTRAINTS_MAP),
        (Kind::Service, "modelmesh-serving"),
        (Deployment, "modelmesh-serving-ovms-1.x"),
    ];
    made.iter()
        .for_each(|(kind, name)| drop(cluster.appears(*kind, name)));
    cluster.apply(&predictor("iris", "model"));
    enable("false");
    made.iter()
        .for_each(|(kind, name)| cluster.disappears(*kind, name));
    cluster.predictor_says("iris", "modelmesh-enabled=true");

    let own = json!({"stringData": {"etcd_connection": nowhere()}});
    let own = cluster.apply(&object(Kind::Secret, keys::MESH_ETCD_SECRET, own));
    enable("true");
    cluster.appears(Deployment, made[3].1);
    enable("false");
    cluster.disappears(Deployment, made[3].1);
    assert_eq!(cluster.appears(Kind::Secret, keys::MESH_ETCD_SECRET), own);
    assert!(
        cluster
            .get(Kind::Service, HOME, "modelmesh-serving")
            .is_some()
    );
}

#[test]
fn the_installer_does_not_run_beside_the_original_or_away_from_its_home() {
    let cluster = Cluster::start();
    let original = cluster.apply(&crate::support::objects::deployment(
        "modelmesh-controller",
        TEAM,
        &json!({"name": "manager", "image": "a"}),
    ));
    let install = |home| {
        cluster.usher(&[
            "install",
            "--modelmesh",
            "--wait=false",
            "--namespace",
            home,
        ])
    };
    assert_mentions(&install(HOME).err, &["--namespace=team"]);
    assert_mentions(&install(TEAM).err, &["scale it to 0"]);
    cluster.merge(
        &path(Deployment, TEAM, original.name()),
        &json!({"spec": {"replicas": 0}}),
    );
    install(TEAM).success();
}

#[test]
fn with_no_pod_a_model_says_what_they_wait_for() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(&["--modelmesh", "--watch-namespaces=team"]);
    let mut twice = predictor("iris", "model");
    cluster.apply(&twice);
    cluster.appears(Kind::Service, "modelmesh-serving");
    cluster.predictor_says("iris", keys::MESH_ETCD_SECRET);
    assert_eq!(cluster.usher(&["doctor"]).code, 1);
    let connection =
        json!({"metadata": {"namespace": HOME}, "stringData": {"etcd_connection": nowhere()}});
    cluster.apply(&object(Kind::Secret, keys::MESH_ETCD_SECRET, connection));
    cluster.predictor_says("iris", "storage-config");
    cluster.apply(&object(Kind::Secret, "storage-config", json!({})));
    cluster.predictor_says(
        "iris",
        "Waiting for a pod of the Deployment modelmesh-serving-mlserver-1.x",
    );

    twice["spec"]["path"] = "again".into();
    assert_mentions(
        &cluster.apply_as("test", &twice).unwrap_err(),
        &["denied the request", "spec.storage.path"],
    );
}
