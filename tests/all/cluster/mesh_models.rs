//! Models in ModelMesh mode, against a real etcd and a stand-in for the mesh.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, etcd, path},
    http::issue,
    manager::Manager,
    manager::{CLUSTER_SCOPE, NAMESPACE_SCOPE},
    mesh::{Mesh, predictor},
    objects::{annotated, service},
    process::Process,
    until,
};
use serde_json::json;
use std::fs;
use usher::api::{
    Json,
    Kind::{self, InferenceService, Predictor},
    keys,
};

const LOADED: &str = r#""activeModelState":"Loaded""#;

fn quick_start(scope: &[&str], stock: Kind) {
    let cluster = Cluster::start();
    let (mesh, mut manager) = Mesh::start(&cluster, scope);
    has_a_headless_service(&cluster);
    let runtime = || cluster.appears(Kind::Deployment, "modelmesh-serving-mlserver-1.x");
    assert!(
        runtime()["spec"]["replicas"] == 0
            && runtime()["metadata"]["ownerReferences"][0]["kind"] == stock.name()
    );

    cluster
        .kubectl(&["apply", "-f", "examples/modelmesh.yaml"], "")
        .success();
    assert_eq!(
        cluster.predictor_says("mushrooms", LOADED)["grpcEndpoint"],
        "grpc://modelmesh-serving.team:8033"
    );
    let status = || cluster.appears(InferenceService, "digits")["status"].take();
    until("the service's model", || {
        status().to_string().contains(LOADED)
    });
    assert!(cluster.verdict(InferenceService, "digits").is_true());
    until("the runtime to scale up", || {
        runtime()["spec"]["replicas"] == 2
    });
    assert_eq!(
        [
            &status()["url"],
            &status()["components"]["predictor"]["restUrl"]
        ],
        [
            "grpc://modelmesh-serving.team:8033",
            "http://modelmesh-serving.team:8008"
        ]
    );
    let key = concat!(
        r#"{"storage_key":"minio","storage_params":{"bucket":"models","type":"s3"},"#,
        r#""model_type":{"name":"sklearn"}}"#
    );
    assert_eq!(mesh.holds("digits").unwrap().info.unwrap().key, key);
    assert_mentions(&cluster.usher(&["doctor"]).success(), &["etcd secret"]);
    assert_mentions(
        &cluster.usher(&["doctor", "mushrooms"]).success(),
        &["Deployment modelmesh-serving-mlserver-1.x"],
    );

    failures_are_told(&cluster);
    restarts_without_a_write(&mut manager);

    for (kind, name) in [
        (InferenceService, "digits"),
        (Predictor, "mushrooms"),
        (Predictor, "broken"),
    ] {
        assert!(mesh.holds(name).is_some());
        cluster.delete(kind, TEAM, name);
        until("the model to be unloaded", || mesh.holds(name).is_none());
    }
    until("the runtime to scale to zero", || {
        runtime()["spec"]["replicas"] == 0
    });

    let before = runtime();
    manager.process.kill();
    cluster.usher(&["uninstall"]).success();
    assert_eq!(runtime(), before);
    purge_leaves_only_the_users_secret(&cluster);
}

fn has_a_headless_service(cluster: &Cluster) {
    let front = cluster.appears(Kind::Service, "modelmesh-serving");
    assert_eq!(front["spec"]["clusterIP"], "None");
    assert_eq!(
        Vec::from_iter(
            front["spec"]["ports"]
                .items()
                .iter()
                .map(|port| &port["port"])
        ),
        [8033, 8008, 2112]
    );
}

fn failures_are_told(cluster: &Cluster) {
    cluster.apply(&predictor("broken", "FAIL_not a model"));
    let failed = cluster.predictor_says("broken", "FailedToLoad");
    assert_eq!(
        ["reason", "message", "location"].map(|key| &failed["lastFailureInfo"][key]),
        ["ModelLoadFailed", "INTERNAL: not a model", "pod-1"]
    );
    cluster.apply(&predictor("digits", "other"));
    cluster.predictor_says("digits", "the other was first");
    cluster.delete(Predictor, TEAM, "digits");
}

fn restarts_without_a_write(manager: &mut Manager) {
    manager.comes_to_rest();
    assert_eq!(
        manager.metric(&["rest_client_requests_total", "403"]),
        0.0,
        "{}",
        manager.process.log()
    );
    manager.process.restart();
    manager.comes_to_rest();
    assert_eq!(manager.writes(), 0.0, "{}", manager.process.log());
}

fn purge_leaves_only_the_users_secret(cluster: &Cluster) {
    cluster.usher(&["uninstall", "--purge"]).success();
    for kind in [Kind::Service, Kind::Deployment, Kind::ConfigMap] {
        assert!(cluster.list(kind, TEAM).is_empty(), "{kind}");
    }
    assert!(
        cluster
            .get(Kind::Secret, TEAM, keys::MESH_ETCD_SECRET)
            .is_none()
            && cluster
                .get(Kind::Secret, "kserve", keys::MESH_ETCD_SECRET)
                .is_some()
    );
}

#[test]
fn the_quick_start_in_cluster_scope() {
    quick_start(CLUSTER_SCOPE, Kind::ClusterServingRuntime);
}

#[test]
fn the_quick_start_in_namespace_scope() {
    quick_start(NAMESPACE_SCOPE, Kind::ServingRuntime);
}

#[test]
fn no_change_is_lost_to_a_restart_or_a_compaction() {
    let cluster = Cluster::start();
    let (mut mesh, mut manager) = Mesh::start(&cluster, CLUSTER_SCOPE);
    for name in ["watched", "compacted", "deleted"] {
        cluster.apply(&predictor(name, "model"));
        cluster.predictor_says(name, LOADED);
    }
    manager.comes_to_rest();
    mesh.evict("watched");
    cluster.predictor_says("watched", "Standby");

    // While usher is held still, etcd restarts and forgets the history of a change.
    manager.process.signal("STOP");
    mesh.etcd.restart();
    mesh.wait_for_etcd();
    mesh.evict("compacted");
    let latest = mesh.store().put("probe", "").unwrap()["header"]["revision"].take();
    mesh.store()
        .call(
            "kv/compaction",
            &json!({"revision": latest, "physical": true}),
        )
        .unwrap();
    manager.process.signal("CONT");
    cluster.predictor_says("compacted", "Standby");

    manager.process.kill();
    cluster.delete(Predictor, TEAM, "deleted");
    // These records of objects that are long gone fill more than a page, and are listed before the
    // record that matters.
    (0..520).for_each(|number| {
        drop(
            mesh.store()
                .put(&format!("vmodels/a{number}"), r#"{"o": "another"}"#)
                .unwrap(),
        )
    });
    manager.process.restart();
    until("the model to be unloaded", || {
        mesh.holds("deleted").is_none()
    });
    assert!(mesh.holds("watched").is_some());
}

#[test]
fn an_outage_shows_in_the_status_and_stops_nothing_else() {
    let cluster = Cluster::start();
    let (mut mesh, _manager) = Mesh::start(&cluster, CLUSTER_SCOPE);
    cluster.apply(&predictor("first", "model"));
    cluster.predictor_says("first", LOADED);

    mesh.etcd.kill();
    assert_eq!(
        cluster.predictor_says("first", "etcd cannot be watched")["available"],
        true
    );
    mesh.stop();
    cluster.apply(&annotated(
        service("second"),
        keys::DEPLOYMENT_MODE,
        "ModelMesh",
    ));
    assert_mentions(
        &cluster.reports(InferenceService, "second", "RuntimeUnhealthy"),
        &["ModelMesh cannot be asked"],
    );
    assert_eq!(
        cluster.predictor_says("first", "RuntimeUnhealthy")["available"],
        false
    );
    cluster.apply(&service("plain"));
    cluster.becomes_ready(InferenceService, "plain");

    mesh.etcd.restart();
    mesh.serve();
    cluster.becomes_ready(InferenceService, "second");
    until("the note to go", || {
        cluster.appears(Predictor, "first")["status"]["lastFailureInfo"].is_null()
    });
}

#[test]
fn etcd_is_reached_with_a_client_certificate_and_a_password() {
    let cluster = Cluster::start();
    let (mut mesh, manager) = Mesh::start(&cluster, CLUSTER_SCOPE);
    cluster.apply(&predictor("iris", "model"));
    cluster.predictor_says("iris", LOADED);
    let steps = [
        ("user/add", json!({"name": "root", "password": "hunter2"})),
        ("role/add", json!({"name": "root"})),
        ("user/grant", json!({"user": "root", "role": "root"})),
        ("enable", json!({})),
    ];
    steps.iter().for_each(|(method, body)| {
        drop(mesh.store().call(&format!("auth/{method}"), body).unwrap())
    });

    mesh.etcd.kill();
    let folder = cluster.directory.path().join("mesh");
    let url = format!("https://127.0.0.1:{}", mesh.etcd_port);
    let server = issue(&folder);
    let client = issue(&folder.join("client"));
    fs::write(folder.join("clients.crt"), client).unwrap();
    let mut secured = etcd(&folder, &url);
    secured.current_dir(&folder).args([
        "--cert-file=tls.crt",
        "--key-file=tls.key",
        "--client-cert-auth",
        "--trusted-ca-file=clients.crt",
    ]);
    mesh.etcd = Process::start(secured, &folder.join("etcd.log"));

    let [certificate, key] = ["tls.crt", "tls.key"]
        .map(|file| fs::read_to_string(folder.join("client").join(file)).unwrap());
    let log_in = |password: &str| {
        let settings = json!({
            "endpoints": url,
            "userid": "root",
            "password": password,
            "certificate": server,
            "override_authority": "localhost",
            "client_certificate": certificate,
            "client_key_file": "key.pem",
        });
        mesh.set_connection(&cluster, &settings, &json!({"key.pem": key}));
        // Editing the Predictor makes usher read the Secret at once.
        cluster.merge(
            &path(Predictor, TEAM, "iris"),
            &json!({"metadata": {"labels": {"tried": password.len().to_string()}}}),
        );
    };
    log_in("wrong");
    cluster.predictor_says("iris", "authentication failed");
    log_in("hunter2");
    until("the watch", || {
        cluster.appears(Predictor, "iris")["status"]["lastFailureInfo"].is_null()
    });
    assert!(!manager.process.log().contains("hunter2"));
}

#[test]
fn a_transformer_goes_in_front_of_the_mesh() {
    let cluster = Cluster::start();
    cluster.define(Kind::KnativeService);
    let (_mesh, manager) = Mesh::start(&cluster, CLUSTER_SCOPE);
    let mut both = annotated(service("iris"), keys::DEPLOYMENT_MODE, "ModelMesh");
    both["spec"]["transformer"] = json!({"containers": [{"image": "tokenizer"}]});
    cluster.apply(&both);
    cluster.becomes_ready(InferenceService, "iris");
    assert_mentions(
        &cluster
            .appears(Kind::KnativeService, "iris-transformer")
            .to_string(),
        &["modelmesh-serving.team:8033", "grpc-v2"],
    );
    until("the model", || {
        cluster
            .appears(InferenceService, "iris")
            .to_string()
            .contains(LOADED)
    });
    manager.comes_to_rest();
    let status = cluster.appears(InferenceService, "iris")["status"].take();
    assert!(
        status["url"].text().starts_with("http://")
            && status["components"]["predictor"]["url"]
                .text()
                .starts_with("grpc://"),
        "{status}"
    );
}
