//! Tests that usher's warnings, children and pods fit the receivers, such as Knative's feature
//! flags and a namespace's Pod Security level.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    manager::CLUSTER_SCOPE,
    objects::{annotated, object, pod_of, service},
    until,
};
use serde_json::{Value, json};
use usher::api::{Json, Kind, keys};

fn warnings(cluster: &Cluster, object: &Value) -> String {
    cluster
        .kubectl(
            &["create", "--dry-run=server", "--filename=-"],
            &object.to_string(),
        )
        .err
}

#[test]
fn a_flag_of_knative_is_named_until_it_is_switched_on() {
    const FLAG: &str = "kubernetes.podspec-nodeselector";
    let cluster = Cluster::start();
    cluster.define(Kind::KnativeService);
    cluster.add_namespace("knative-serving");
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let mut iris = annotated(service("iris"), keys::DEPLOYMENT_MODE, "Knative");
    iris["spec"]["predictor"]["nodeSelector"] = json!({"pool": "models"});
    assert_mentions(
        &warnings(&cluster, &iris),
        &["spec.predictor.nodeSelector", FLAG],
    );
    let features = json!({"metadata": {"namespace": "knative-serving"}, "data": {FLAG: "Enabled"}});
    cluster.apply(&object(Kind::ConfigMap, "config-features", features));
    until("the warning to end", || {
        warnings(&cluster, &iris).is_empty()
    });
}

#[test]
fn what_the_hook_adds_to_a_pod_meets_the_restricted_level() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    cluster.merge(
        &path(Kind::Namespace, "", TEAM),
        &json!({"metadata": {"labels": labels}}),
    );
    until("a warning", || {
        warnings(&cluster, &service("iris")).contains("seccompProfile")
    });
    for (name, uri) in [
        ("download", "s3://models/iris"),
        ("image", "oci://models/iris"),
    ] {
        let mut iris = service(name);
        let predictor = &mut iris["spec"]["predictor"];
        predictor["model"]["storageUri"] = uri.into();
        predictor["logger"] = json!({"mode": "all"});
        predictor["securityContext"] = json!({"seccompProfile": {"type": "RuntimeDefault"}});
        assert_eq!(warnings(&cluster, &iris), "");
        cluster.apply(&iris);
        let deployment = cluster.appears(Kind::Deployment, &format!("{name}-predictor"));
        cluster.try_create(&pod_of(&deployment)).unwrap();
    }
}

#[test]
fn a_role_exchanges_its_token_with_aws_whatever_the_endpoint() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let annotations = json!({
        "eks.amazonaws.com/role-arn": "arn:aws:iam::123456789012:role/models",
        "serving.kserve.io/s3-endpoint": "s3.example",
    });
    cluster.apply(&object(
        Kind::ServiceAccount,
        "default",
        json!({"metadata": {"annotations": annotations}}),
    ));
    cluster.apply(&service("iris"));
    let deployment = cluster.appears(Kind::Deployment, "iris-predictor");
    let pod = cluster.try_create(&pod_of(&deployment)).unwrap();
    let variables = &pod["spec"]["initContainers"][0]["env"];
    assert_eq!(
        variables.named("AWS_ENDPOINT_URL").unwrap()["value"],
        "https://s3.example"
    );
    assert_eq!(
        variables.named("AWS_ENDPOINT_URL_STS").unwrap()["value"],
        "https://sts.amazonaws.com"
    );
}

#[test]
fn an_autoscaler_gets_its_behavior_once_and_loses_it_again() {
    let cluster = Cluster::start();
    let mut manager = cluster.run_usher(CLUSTER_SCOPE);
    let mut iris = service("iris");
    iris["spec"]["predictor"]["maxReplicas"] = 3.into();
    let plain = iris.clone();
    let behavior = json!({
        "scaleDown": {"stabilizationWindowSeconds": 900},
        "scaleUp": {"selectPolicy": "Min"},
    });
    iris["spec"]["predictor"]["autoScaling"] = json!({"behavior": behavior});
    cluster.apply(&iris);
    cluster.becomes_ready(Kind::InferenceService, "iris");
    let live = || cluster.appears(Kind::Hpa, "iris-predictor")["spec"]["behavior"].clone();
    assert_eq!(live()["scaleDown"]["stabilizationWindowSeconds"], 900);

    manager.comes_to_rest();
    manager.process.restart();
    manager.wait_until_ready();
    manager.comes_to_rest();
    assert_eq!(manager.writes(), 0.0);
    cluster.apply(&plain);
    until("the defaults", || {
        live()["scaleDown"]["stabilizationWindowSeconds"].is_null()
            && live()["scaleUp"]["selectPolicy"] == "Max"
    });
}

#[test]
fn a_model_that_could_not_go_with_its_service_goes_later() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let files = json!({"storageUri": "s3://models/a", "framework": "sklearn", "memory": "1Mi"});
    cluster.apply(&service("iris"));
    cluster.apply(&object(
        Kind::TrainedModel,
        "a",
        json!({"spec": {"inferenceService": "iris", "model": files}}),
    ));
    cluster.becomes_ready(Kind::InferenceService, "iris");
    let guard = cluster.forbid("DELETE", Kind::TrainedModel, "a");
    cluster.delete(Kind::InferenceService, TEAM, "iris");
    cluster.disappears(Kind::InferenceService, "iris");
    assert!(cluster.get(Kind::TrainedModel, TEAM, "a").is_some());
    cluster.allow(&guard);
    cluster.disappears(Kind::TrainedModel, "a");
}
