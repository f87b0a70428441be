//! What a caller with no credentials learns from usher's ports.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM},
    http::Http,
    manager::{CLUSTER_SCOPE, HOME, NAMESPACE_SCOPE},
    objects::{object, pod_of, service},
    until,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use usher::api::{Json, Kind};

#[test]
fn only_the_scraper_is_told_the_names_of_namespaces() {
    for scope in [CLUSTER_SCOPE, NAMESPACE_SCOPE] {
        let cluster = Cluster::start();
        let manager = cluster.run_usher(scope);
        cluster.admit_scraper();
        cluster.apply(&service("iris"));
        cluster.becomes_ready(Kind::InferenceService, "iris");
        until("the scraper to see the namespace", || {
            manager.scraped(&["usher_inference_services{", r#"namespace="team""#]) == 1.0
        });
        for token in [None, Some("guessed")] {
            let (code, text) = Http::new(manager.metrics_port, None, token).get("/metrics");
            assert!(code == 200 && !text.contains(TEAM), "{text}");
        }
        assert_eq!(manager.metric(&["usher_inference_services{"]), 1.0);
    }
}

#[test]
fn the_pod_hook_answers_with_no_value_of_a_secret_and_writes_nothing() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    let data = json!({"https-host": "store.test", "headers": r#"{"Authorization": "hunter2"}"#});
    cluster.apply(&object(Kind::Secret, "web", json!({"stringData": data})));
    let account = json!({"secrets": [{"name": "web"}]});
    cluster.apply(&object(Kind::ServiceAccount, "web", account));
    let mut iris = service("iris");
    iris["spec"]["predictor"].set("serviceAccountName", "web");
    iris["spec"]["predictor"]["model"].set("storageUri", "https://store.test/model.joblib");
    cluster.apply(&iris);
    cluster.becomes_ready(Kind::InferenceService, "iris");
    manager.comes_to_rest();
    let writes = manager.writes();

    let certificates = cluster.get(Kind::Secret, HOME, "usher-certificates");
    let decoded = |text: &Value| String::from_utf8(STANDARD.decode(text.text()).unwrap()).unwrap();
    let authority = decoded(&certificates.unwrap()["data"]["ca.crt"]);
    let request = json!({
        "uid": "1",
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "operation": "CREATE",
        "namespace": TEAM,
        "object": pod_of(&cluster.appears(Kind::Deployment, "iris-predictor")),
    });
    let review =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    let stranger = Http::new(manager.port, Some(&authority), None);
    let answer = stranger.post("/mutate-pods", &review).unwrap();
    let patch = decoded(&answer["response"]["patch"]);
    assert_mentions(&patch, &["secretKeyRef", "headers"]);
    assert!(!format!("{patch}{answer}").contains("hunter2"));
    assert_eq!(manager.writes(), writes);
}
