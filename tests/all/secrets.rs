//! Tests that a Secret's values are never copied into a pod or a template, and that no message
//! repeats a password or a signature from a URI.

use crate::support::{
    assert_mentions, llm,
    objects::{graph, object, service},
    process::{run, usher},
};
use serde_json::{Value, json};
use usher::api::{Json, Kind, inject, keys, manifest::to_yaml, offline::Inputs};

const PRESETS: &str = "tests/fixtures/llm-presets.yaml";

/// Returns a ServiceAccount and its Secrets, which have the word `hunter2` in each value that a
/// download uses.
fn credentials() -> [Value; 3] {
    let web = json!({"https-host": "store.example.com", "headers": r#"{"token": "hunter2"}"#});
    let mut bucket = json!({});
    for key in [
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_DEFAULT_REGION",
        "S3_ENDPOINT",
        "S3_USE_ACCELERATE",
        "S3_USE_HTTPS",
        "S3_USER_VIRTUAL_BUCKET",
        "S3_VERIFY_SSL",
        "awsAnonymousCredential",
    ] {
        bucket.set(key, "hunter2");
    }
    let listed = json!({"secrets": [{"name": "web"}, {"name": "bucket"}]});
    [
        object(Kind::Secret, "web", json!({"stringData": web})),
        object(Kind::Secret, "bucket", json!({"stringData": bucket})),
        object(Kind::ServiceAccount, "default", listed),
    ]
}

fn with_predictor(predictor: Value) -> Value {
    object(
        Kind::InferenceService,
        "iris",
        json!({"spec": {"predictor": predictor}}),
    )
}

#[test]
fn every_kind_of_download_refers_to_its_secrets_and_copies_none() {
    let model = json!({"modelFormat": {"name": "sklearn"}});
    let several = json!([{"uri": "s3://models/iris", "mountPath": "/mnt/models"}]);
    let by_agent = json!({"modelFormat": {"name": "sklearn"}, "protocolVersion": "v2"});
    for downloader in [
        service("iris"),
        with_predictor(json!({"model": model, "storageUris": several})),
        with_predictor(json!({"model": by_agent})),
        llm::service("chat", json!({"router": {"scheduler": {}, "route": {}}})),
    ] {
        let input = to_yaml(credentials().iter().chain([&downloader]));
        let printed = run(&mut usher(&["render", "--pods", "-", PRESETS]), input).success();
        let words = [
            "store.example.com-headers",
            "key: headers",
            "https://$(S3_ENDPOINT)",
        ];
        assert_mentions(&printed, &words);
        assert!(!printed.contains("hunter2"), "{printed}");
    }
}

#[test]
fn no_finding_of_any_kind_repeats_a_password_or_a_signature() {
    for scheme in ["ftp://", "oci://", ""] {
        let uri = format!("{scheme}robot:hunter2@store.example.com/my model.zip?sig=hunter2");
        let stored =
            json!({"modelFormat": {"name": "sklearn"}, "storageUri": uri, "storage": {"key": "a"}});
        let trained = json!({"inferenceService": "iris", "model": {"storageUri": uri, "framework": "sklearn", "memory": "1Gi"}});
        let adapters = json!({"adapters": [{"name": "sql", "uri": uri}]});
        let mut chain = graph("chain", "iris");
        chain["spec"]["nodes"]["root"]["steps"][0].set("serviceUrl", &*uri);
        let all = [
            with_predictor(json!({"model": stored})),
            object(
                Kind::InferenceService,
                "old",
                json!({"spec": {"predictor": {"onnx": {"storageUri": uri}}}}),
            ),
            object(Kind::TrainedModel, "one", json!({"spec": trained})),
            llm::service("chat", json!({"model": {"uri": uri}})),
            llm::service(
                "tuned",
                json!({"model": {"uri": "hf://a/b", "lora": adapters}}),
            ),
            chain,
        ];
        for format in ["text", "json", "sarif", "github"] {
            let output = run(
                &mut usher(&["check", "-o", format, "-", PRESETS]),
                to_yaml(&all),
            );
            let said = output.out + &output.err;
            assert_mentions(&said, &["***@store.example.com"]);
            assert!(!said.contains("hunter2"), "{said}");
        }
    }
}

#[test]
fn a_storage_key_that_no_secret_has_is_an_obstacle_of_the_credentials() {
    let annotations = json!({
        keys::SOURCE_URI: "<scheme-placeholder>://iris",
        keys::STORAGE_SPEC: "true",
        keys::STORAGE_SPEC_KEY: "absent",
    });
    let metadata = json!({"labels": {keys::SERVICE: "iris"}, "annotations": annotations});
    let containers = json!([{"name": keys::MODEL_CONTAINER}]);
    let mut pod = json!({"metadata": metadata, "spec": {"containers": containers}});
    let inputs = Inputs::default();
    let outcome = inject::pod(&mut pod, "team", &inputs.own_config(None), &inputs.facts());
    assert_eq!(outcome.unwrap_err().reason, "CredentialsUnavailable");
}

#[test]
fn admission_reads_no_secret_and_so_never_says_that_one_is_missing() {
    let text = "
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: one, annotations: {serving.kserve.io/storageSecretName: mine}}
spec: {predictor: {model: {modelFormat: {name: sklearn}, storageUri: 's3://models/a'}}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: several, annotations: {serving.kserve.io/storageSecretName: mine}}
spec: {predictor: {model: {modelFormat: {name: sklearn}}, storageUris: [{uri: 's3://models/a'}]}}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata: {name: chat, annotations: {serving.kserve.io/storageSecretName: mine}}
spec: {model: {uri: 's3://models/a'}}
";
    let mut check = usher(&["check", "--deny-warnings", "-", PRESETS]);
    assert_eq!(run(&mut check, text).success(), "");
}
