//! Tests, through `usher render`, the features that KServe added after v0.20.0, and the handling of
//! what older KServe releases left in a cluster.

use crate::support::{
    assert_mentions,
    objects::{self, object},
    process::{Output, run, usher},
};
use serde_json::{Value, json};
use usher::api::{Config, Given, Json, Kind, Site, builtin, inject};

fn config(initializer: &Value) -> Value {
    let mut data = builtin::data(usher::api::Mode::Standard);
    let mut section: Value = data["storageInitializer"].text().parse().unwrap();
    section.extend_with(initializer);
    data.set("storageInitializer", section.to_string());
    object(
        Kind::ConfigMap,
        "inferenceservice-config",
        json!({"data": data}),
    )
}

fn render(objects: &[Value]) -> Output {
    let text = Vec::from_iter(objects.iter().map(Value::to_string)).join("\n---\n");
    run(&mut usher(&["render", "--pods", "-"]), text)
}

fn pod(objects: &[Value]) -> Value {
    let all = objects::parse(&render(objects).success());
    all.into_iter().find(|it| it["kind"] == "Pod").unwrap()["spec"].take()
}

fn with_model(uri: &str) -> Value {
    let mut service = objects::service("iris");
    service["spec"]["predictor"]["model"].set("storageUri", uri);
    service
}

#[test]
fn a_runtimes_claims_reach_the_pod_beside_the_services() {
    let claim = |name| json!({"name": name, "resourceClaimTemplateName": name});
    let spec = json!({
        "supportedModelFormats": [{"name": "sklearn", "autoSelect": true}],
        "containers": [{"name": "kserve-container", "image": "server:1"}],
        "resourceClaims": [claim("gpu")],
    });
    let runtime = object(Kind::ServingRuntime, "own", json!({"spec": spec}));
    let mut service = objects::service("iris");
    service["spec"]["predictor"].set("resourceClaims", [claim("nic")]);
    assert_eq!(
        pod(&[runtime, service])["resourceClaims"],
        json!([claim("nic"), claim("gpu")])
    );
}

#[test]
fn an_image_is_fetched_only_where_the_initializer_can_do_it() {
    let mut service = with_model("oci+fetch://example.com/iris:1");
    service["spec"]["predictor"].set("imagePullSecrets", json!([{"name": "login"}]));
    assert_ne!(render(&[service.clone()]).code, 0);

    let fetching = pod(&[config(&json!({"ociInsecureRegistry": true})), service]);
    let init = &fetching["initContainers"][0];
    assert_eq!(
        init["args"],
        json!(["oci://example.com/iris:1", "/mnt/models"])
    );
    assert_eq!(
        init["env"],
        json!([
            {"name": "KSERVE_OCI_DOCKER_CONFIG", "value": "/mnt/oci-fetch-auth/config.json"},
            {"name": "KSERVE_OCI_INSECURE_REGISTRY", "value": "true"},
        ])
    );
    assert_eq!(fetching["volumes"][0]["secret"]["secretName"], "login");
    assert_eq!(
        fetching["containers"][0]["volumeMounts"][0],
        init["volumeMounts"][1]
    );

    for (tag, first) in [
        ("v0.20.0", "modelcar-init"),
        ("v0.21.0", "storage-initializer"),
    ] {
        let by_default = config(&json!({"ociModelMode": "fetch", "image": format!("init:{tag}")}));
        let pod = pod(&[by_default, with_model("oci://example.com/iris:1")]);
        assert_eq!(pod["initContainers"][0]["name"], first);
    }
}

#[test]
fn fetched_images_share_an_initializer_and_no_other_download_is_dropped() {
    let with_second = |uri: &str| {
        let mut service = objects::service("iris");
        let predictor = &mut service["spec"]["predictor"];
        predictor["model"].unset("storageUri");
        let first = json!({"uri": "oci+fetch://a:1", "mountPath": "/mnt/models/a"});
        predictor.set(
            "storageUris",
            [first, json!({"uri": uri, "mountPath": "/mnt/models/b"})],
        );
        [config(&json!({"ociInsecureRegistry": false})), service]
    };
    assert_eq!(
        pod(&with_second("oci+fetch://b:1"))["initContainers"][0]["args"],
        json!(["oci://a:1", "/mnt/models/a", "oci://b:1", "/mnt/models/b"])
    );
    assert_mentions(
        &render(&with_second("s3://b")).err,
        &["only with other images"],
    );
}

#[test]
fn the_modelscope_token_goes_with_its_scheme() {
    let secret = json!({"stringData": {"MODELSCOPE_API_TOKEN": "example"}});
    let account = json!({"secrets": [{"name": "token"}]});
    let mut container = builtin::storage_container();
    let mut all = vec![
        object(Kind::Secret, "token", secret),
        object(Kind::ServiceAccount, "default", account),
        objects::service("iris"),
    ];
    let has_token = |all: &[Value]| pod(all).to_string().contains("MODELSCOPE_API_TOKEN");
    assert!(!has_token(&all));
    container["spec"]
        .list("supportedUriFormats")
        .push(json!({"prefix": "modelscope://"}));
    all[2] = with_model("modelscope://qwen/small");
    all.push(container);
    assert!(has_token(&all));
}

#[test]
fn a_cached_model_is_looked_for_where_its_release_put_it() {
    let data = builtin::data(usher::api::Mode::Standard);
    let config = Config::load(&data, Site::default(), None);
    let folder = |has_namespace_caches: bool| {
        let mut facts = Given::new([]);
        let served = &mut facts.catalog.served;
        served.insert(Kind::LocalModelCache, true);
        served.insert(Kind::LocalModelNamespaceCache, has_namespace_caches);
        let mut pod = json!({
            "metadata": {
                "labels": {
                    "serving.kserve.io/inferenceservice": "chat",
                    "internal.serving.kserve.io/localmodel": "llama",
                },
                "annotations": {
                    "internal.serving.kserve.io/storage-initializer-sourceuri": "hf://llama/8b",
                    "internal.serving.kserve.io/localmodel-sourceuri": "hf://llama",
                    "internal.serving.kserve.io/localmodel-pvc-name": "llama-gpu",
                },
            },
            "spec": {"containers": [{"name": "kserve-container"}]},
        });
        inject::pod(&mut pod, "team", &config, &facts).unwrap();
        pod["spec"]["containers"][0]["volumeMounts"][0]["subPath"].take()
    };
    assert_eq!(folder(false), "models/llama/8b");
    assert_eq!(folder(true).text().len(), "models//8b".len() + 16);
}
