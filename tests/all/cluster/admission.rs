//! Admission as a user of kubectl meets it.

use crate::support::{
    assert_mentions,
    control_plane::{Cluster, TEAM, path},
    manager::{CLUSTER_SCOPE, HOME, NAMESPACE_SCOPE},
    objects::{self, annotated, object, pod_of, service},
    process::free_port,
    until,
};
use serde_json::json;
use usher::api::{Json, Kind, keys};

#[test]
fn kubectl_apply_is_defaulted_warned_about_or_refused() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let apply = |predictor| {
        let manifest = object(
            Kind::InferenceService,
            "iris",
            json!({"spec": {"predictor": predictor}}),
        );
        cluster.kubectl(&["apply", "-f", "-"], &manifest.to_string())
    };
    let refused = apply(
        json!({"minReplicas": 3, "maxReplicas": 2, "containerConcurrency": -1, "sklearn": {}}),
    );
    assert_eq!(refused.code, 1);
    assert_mentions(
        &refused.err,
        &[
            "spec.predictor.minReplicas",
            "spec.predictor.containerConcurrency",
        ],
    );

    let warned = apply(json!({
        "sklearn": {"storageUri": "s3://models/iris", "resources": {"requests": {"cpu": 0.1}}},
    }));
    assert_mentions(
        &warned.err,
        &["Warning: spec.predictor.sklearn", "modelFormat"],
    );
    let stored = cluster.appears(Kind::InferenceService, "iris");
    assert_eq!(
        stored["spec"]["predictor"]["model"]["resources"]["requests"]["cpu"],
        "100m"
    );
    assert_eq!(stored.annotation(keys::DEPLOYMENT_MODE), Some("Standard"));
}

#[test]
fn a_forced_apply_of_a_faulty_edit_deletes_nothing() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let mut iris = service("iris");
    cluster
        .kubectl(&["apply", "-f", "-"], &iris.to_string())
        .success();
    let uid = cluster.appears(Kind::InferenceService, "iris")["metadata"]["uid"].take();

    iris["spec"]["predictor"]
        .extend_with(&json!({"minReplicas": 3, "maxReplicas": 2, "containerConcurrency": -1}));
    let refused = cluster.kubectl(&["apply", "--force", "-f", "-"], &iris.to_string());
    assert_mentions(
        &refused.err,
        &[
            "Forbidden",
            "spec.predictor.minReplicas",
            "spec.predictor.containerConcurrency",
        ],
    );
    let stored = cluster.get(Kind::InferenceService, TEAM, "iris").unwrap();
    assert!(stored["metadata"]["uid"] == uid && !stored.is_terminating());
}

#[test]
fn every_example_is_admitted_and_so_are_its_children() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    [
        Kind::KnativeService,
        Kind::VirtualService,
        Kind::ScaledObject,
    ]
    .into_iter()
    .for_each(|kind| cluster.define(kind));
    until("Knative to be found", || {
        cluster
            .try_create(&annotated(service("a"), keys::DEPLOYMENT_MODE, "Knative"))
            .is_ok()
    });
    // The tests of ModelMesh mode apply its example.
    let examples = objects::read(
        objects::files("examples", "yaml")
            .into_iter()
            .filter(|file| !file.ends_with("modelmesh.yaml")),
    );
    cluster
        .kubectl(
            &["apply", "-f", "-"],
            &usher::api::manifest::to_yaml(&examples),
        )
        .success();
    for example in examples {
        let only_read = [
            Kind::ServingRuntime,
            Kind::ClusterServingRuntime,
            Kind::ClusterStorageContainer,
        ];
        if let Some(kind) = Kind::of(&example)
            .filter(|kind| kind.group() == "serving.kserve.io" && !only_read.contains(kind))
        {
            cluster.becomes_ready(kind, example.name());
        }
    }
    cluster.add_namespace("plain");
    cluster.define(Kind::ServiceMonitor);
    let children = cluster
        .usher(&["render", "examples", "--namespace=plain"])
        .out;
    assert_mentions(
        &cluster.kubectl(&["apply", "-f", "-"], &children).success(),
        &["deployment.apps/iris-predictor created"],
    );
}

#[test]
fn a_stored_pod_has_its_s3_credentials_in_either_scope() {
    for scope in [CLUSTER_SCOPE, NAMESPACE_SCOPE] {
        let cluster = Cluster::start();
        let manager = cluster.run_usher(scope);
        cluster
            .kubectl(&["apply", "-f", "examples/s3.yaml"], "")
            .success();
        let pod = pod_of(&cluster.appears(Kind::Deployment, "churn-predictor"));
        let stored = cluster.apply(&pod);
        let env = &stored["spec"]["initContainers"]
            .named(keys::INITIALIZER_CONTAINER)
            .unwrap()["env"];
        let reference = &env.named("AWS_SECRET_ACCESS_KEY").unwrap()["valueFrom"]["secretKeyRef"];
        assert_eq!(
            *reference,
            json!({"name": "bucket-reader", "key": "AWS_SECRET_ACCESS_KEY"})
        );
        assert_eq!(
            env.named("AWS_ENDPOINT_URL").unwrap()["value"],
            "http://minio.storage.svc:9000"
        );
        assert!(!(stored.to_string() + &manager.process.log()).contains("replace-me"));
    }
}

#[test]
fn a_malformed_storage_secret_is_named_and_never_quoted() {
    let cluster = Cluster::start();
    let manager = cluster.run_usher(CLUSTER_SCOPE);
    let entries = json!({
        "cut": r#"{"type": "s3", "secret_access_key": "hunter2"#,
        "typed": r#"{"type": "s3", "secret_access_key": ["hunter2"]}"#,
        "bare": r#""hunter2""#,
        "backend": r#"{"type": "hunter2"}"#,
    });
    cluster.apply(&object(
        Kind::Secret,
        "storage-config",
        json!({"stringData": entries}),
    ));
    for (key, _) in entries.entries() {
        let mut stored = service(key);
        stored["spec"]["predictor"]["model"] =
            json!({"modelFormat": {"name": "sklearn"}, "storage": {"key": key, "path": "iris"}});
        cluster.apply(&stored);
        let refusal = cluster
            .try_create(&pod_of(
                &cluster.appears(Kind::Deployment, &format!("{key}-predictor")),
            ))
            .unwrap_err();
        assert_mentions(&refusal, &["denied the request", "storage-config", key]);
        assert!(!refusal.contains("hunter2"), "{refusal}");
    }
    let said = json!([
        manager.process.log(),
        cluster.list(Kind::Event, TEAM),
        cluster.list(Kind::InferenceService, TEAM)
    ]);
    assert!(!said.to_string().contains("hunter2"));
}

#[test]
fn knative_mode_is_refused_until_knative_arrives() {
    let cluster = Cluster::start();
    let _manager = cluster.run_usher(CLUSTER_SCOPE);
    let serverless = [service("iris"), objects::graph("chain", "iris")]
        .map(|object| annotated(object, keys::DEPLOYMENT_MODE, "Serverless"));
    serverless.iter().for_each(|object| {
        assert_mentions(
            &cluster.try_create(object).unwrap_err(),
            &["Knative Serving", "Standard"],
        )
    });
    cluster.define(Kind::KnativeService);
    until("both to be admitted", || {
        serverless
            .iter()
            .all(|object| cluster.try_create(object).is_ok())
    });
}

#[test]
fn it_waits_for_a_config_and_then_outlives_its_faults() {
    let cluster = Cluster::start();
    let port = free_port();
    cluster.install(port, CLUSTER_SCOPE);
    cluster.delete(Kind::ConfigMap, HOME, keys::CONFIG_MAP);
    let manager = cluster.serve(port, CLUSTER_SCOPE);
    until("the reason for being unready", || {
        manager
            .readiness()
            .1
            .contains("kserve/inferenceservice-config does not exist")
    });
    cluster.install(port, CLUSTER_SCOPE);
    manager.wait_until_ready();
    cluster.wait_for_hooks();

    let keeps_its_default = || {
        assert_eq!(
            cluster
                .try_create(&service("iris"))
                .unwrap()
                .annotation(keys::DEPLOYMENT_MODE),
            Some("Standard")
        )
    };
    cluster.merge(
        &path(Kind::ConfigMap, HOME, keys::CONFIG_MAP),
        &json!({"data": {"deploy": "{\n\"a\" 1}"}}),
    );
    until("the fault to show", || {
        manager.metric(&["usher_config_section_invalid", "deploy"]) == 1.0
    });
    keeps_its_default();
    cluster.delete(Kind::ConfigMap, HOME, keys::CONFIG_MAP);
    until("the deletion to be logged", || {
        manager.process.log().contains("was deleted")
    });
    keeps_its_default();
    assert_mentions(
        &manager.process.log(),
        &[r#""key":"deploy""#, "line 2 column 5"],
    );
}
