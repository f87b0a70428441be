//! Tests that one namespace's mesh cannot reach another namespace's records in etcd, and that a
//! tenant cannot make usher connect to an etcd of the tenant's choice.

use crate::support::{
    control_plane::{Cluster, TEAM, path},
    eventually,
    http::Http,
    manager::{CLUSTER_SCOPE, HOME},
    mesh::{Mesh, predictor},
    objects::object,
    process::free_port,
    until,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::net::TcpListener;
use usher::api::{Json, Kind, keys};

fn enable(cluster: &Cluster, value: &str) {
    let labels = json!({"metadata": {"labels": {keys::MESH_ENABLED: value}}});
    cluster.merge(&path(Kind::Namespace, "", TEAM), &labels);
}

#[test]
fn a_namespaces_login_reaches_only_its_own_records_and_goes_with_it() {
    let cluster = Cluster::start();
    let (mesh, _manager) = Mesh::start(&cluster, CLUSTER_SCOPE);
    let store = mesh.store();
    for (method, body) in [
        ("user/add", json!({"name": "root", "password": "hunter2"})),
        ("role/add", json!({"name": "root"})),
        ("user/grant", json!({"user": "root", "role": "root"})),
        ("enable", json!({})),
    ] {
        store.call(&format!("auth/{method}"), &body).unwrap();
    }
    let url = format!("http://127.0.0.1:{}", mesh.etcd_port);
    let root = json!({"endpoints": url, "userid": "root", "password": "hunter2"});
    mesh.set_connection(&cluster, &root, &json!({}));
    cluster.apply(&predictor("iris", "model"));
    let own: Value = eventually("the namespace's login", || {
        let secret = cluster.appears(Kind::Secret, keys::MESH_ETCD_SECRET);
        let text = STANDARD
            .decode(secret["data"]["etcd_connection"].text())
            .unwrap();
        let own: Value = serde_json::from_slice(&text).unwrap();
        own["userid"].is_set().then_some(own)
    });
    assert!(!own.to_string().contains("hunter2"));

    let login = json!({"name": own["userid"], "password": own["password"]});
    let token = store.call("auth/authenticate", &login).unwrap()["token"].take();
    let tenant = Http::new(mesh.etcd_port, None, None);
    for (key, is_allowed) in [
        ("root/mm_ns/team/mm/a", true),
        ("root/mm_ns/team-b/mm/a", false),
        ("root/mm_ns/other/mm/a", false),
        ("root/mm/a", false),
    ] {
        for method in ["/v3/kv/range", "/v3/kv/put"] {
            let body = json!({"key": STANDARD.encode(key)}).to_string();
            let request = http::Request::post(method).header("authorization", token.text());
            let (code, _) = tenant.exchange(request, body.into());
            assert_eq!(code == 200, is_allowed, "{method} {key}");
        }
    }
    enable(&cluster, "false");
    until("the login to go", || {
        store.call("auth/authenticate", &login).is_err()
    });
}

#[test]
fn usher_does_not_dial_an_etcd_that_a_tenant_names() {
    let cluster = Cluster::start();
    let (_mesh, _manager) = Mesh::start(&cluster, CLUSTER_SCOPE);
    cluster.appears(Kind::Secret, keys::MESH_ETCD_SECRET);
    enable(&cluster, "false");
    cluster.disappears(Kind::Secret, keys::MESH_ETCD_SECRET);
    let bait = TcpListener::bind("127.0.0.1:0").unwrap();
    bait.set_nonblocking(true).unwrap();
    let connection = json!({"endpoints": bait.local_addr().unwrap()}).to_string();
    let own = json!({"stringData": {"etcd_connection": connection}});
    cluster.apply(&object(Kind::Secret, keys::MESH_ETCD_SECRET, own));
    enable(&cluster, "true");
    cluster.apply(&predictor("iris", "model"));
    cluster.predictor_says("iris", r#""activeModelState":"Loaded""#);
    assert!(bait.accept().is_err());
}

#[test]
fn runtimes_times_claims_stay_under_one_budget() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(&["--modelmesh", "--watch-namespaces=team"]);
    let nowhere = json!({"endpoints": format!("127.0.0.1:{}", free_port())}).to_string();
    let body = json!({"metadata": {"namespace": HOME}, "stringData": {"etcd_connection": nowhere}});
    cluster.apply(&object(Kind::Secret, keys::MESH_ETCD_SECRET, body));
    let entry = |number| json!({"type": "pvc", "name": format!("claim-{number}")}).to_string();
    let entries = Value::from_iter((0..900).map(|it| (format!("k{it}"), entry(it))));
    cluster.apply(&object(
        Kind::Secret,
        "storage-config",
        json!({"stringData": entries}),
    ));
    let containers = (0..40).map(|it| json!({"name": format!("c{it}"), "image": "own"}));
    let spec = json!({
        "multiModel": true,
        "supportedModelFormats": [{"name": "wide", "autoSelect": true}],
        "grpcEndpoint": "unix:///run/mesh/a.sock",
        "containers": Value::from_iter(containers),
    });
    cluster.apply(&object(Kind::ServingRuntime, "wide", json!({"spec": spec})));
    let mut model = predictor("iris", "model");
    model["spec"]["modelType"].set("name", "wide");
    cluster.apply(&model);
    cluster.predictor_says("iris", "use fewer runtimes or claims");
    // The Deployment may exist, if it was made before usher had read the Secret.
    let wide = cluster.get(Kind::Deployment, TEAM, "modelmesh-serving-wide");
    assert!(!json!(wide).to_string().contains("claim-0"));
}
