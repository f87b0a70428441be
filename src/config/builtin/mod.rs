//! The config, runtimes and storage container that usher uses when no cluster supplies them.

mod images;
mod runtimes;

pub use images::KSERVE_VERSION;

pub use runtimes::runtimes;

use crate::{
    json::Json,
    object::{Kind, Mode, keys, options},
};
use images::image;
use serde_json::{Value, json};

pub const DOMAIN_TEMPLATE: &str = "{{ .Name }}-{{ .Namespace }}.{{ .IngressDomain }}";

fn amounts(cpu: [&str; 2], memory: [&str; 2]) -> Value {
    json!({
        "cpuRequest": cpu[0],
        "cpuLimit": cpu[1],
        "memoryRequest": memory[0],
        "memoryLimit": memory[1],
    })
}

fn helper(name: &str, mut settings: Value) -> Value {
    settings.extend_with(&amounts(["100m", "1"], ["100Mi", "1Gi"]));
    settings.set("image", image(name));
    settings
}

/// Returns the `data` of the built-in ConfigMap. It has every key that KServe's own manager needs,
/// so a cluster can be switched back to KServe.
pub fn data(default_mode: Mode) -> Value {
    as_data(&sections(default_mode))
}

pub(crate) fn as_data(sections: &Value) -> Value {
    let all = sections.entries();
    all.map(|(key, section)| (key, format!("{section:#}")))
        .collect()
}

pub(crate) fn sections(default_mode: Mode) -> Value {
    json!({
        "agent": helper("agent", json!({})),
        "autoscaler": {
            "scaleUpStabilizationWindowSeconds": "0",
            "scaleDownStabilizationWindowSeconds": "300",
        },
        "batcher": helper("agent", json!({})),
        "credentials": {
            "storageSecretNameAnnotation": keys::STORAGE_SECRET_NAME,
            "s3": {
                "s3AccessKeyIDName": "AWS_ACCESS_KEY_ID",
                "s3SecretAccessKeyName": "AWS_SECRET_ACCESS_KEY",
            },
        },
        "deploy": {"defaultDeploymentMode": default_mode.as_str()},
        "explainers": {
            "art": {"image": "kserve/art-explainer", "defaultImageVersion": KSERVE_VERSION},
        },
        "inferenceService": {
            "resource": amounts(["1", "1"], ["2Gi", "2Gi"]),
            // usher's own annotations are kept off the pods, so that setting one restarts nothing.
            "serviceAnnotationDisallowedList": options::KEYS,
        },
        "ingress": {
            "domainTemplate": DOMAIN_TEMPLATE,
            "enableGatewayApi": false,
            "ingressClassName": "istio",
            "ingressDomain": "example.com",
            "ingressGateway": "knative-serving/knative-ingress-gateway",
            "kserveIngressGateway": "kserve/kserve-ingress-gateway",
            "localGateway": "knative-serving/knative-local-gateway",
            "localGatewayService": "knative-local-gateway.istio-system.svc.cluster.local",
        },
        "logger": helper("agent", json!({"defaultUrl": "http://default-broker"})),
        "metricsAggregator": {
            "enableMetricAggregation": "false",
            "enablePrometheusScraping": "false",
        },
        "opentelemetryCollector": {
            "metricReceiverEndpoint": "keda-otel-scaler.keda.svc:4317",
            "metricScalerEndpoint": "keda-otel-scaler.keda.svc:4318",
            "resource": amounts(["200m", "1"], ["512Mi", "2Gi"]),
            "scrapeInterval": "5s",
        },
        "router": helper("router", json!({"imagePullPolicy": "IfNotPresent"})),
        "security": {"autoMountServiceAccountToken": true},
        "storageInitializer": helper("storage-initializer", json!({
            "enableModelcar": true,
            "uidModelcar": 1010,
        })),
    })
}

pub fn storage_container() -> Value {
    let prefixes = ["gs", "s3", "hdfs", "hf", "webhdfs"]
        .map(|scheme| json!({"prefix": format!("{scheme}://")}));
    let formats: Vec<_> = prefixes
        .into_iter()
        .chain([json!({"regex": "https?://(.+)/(.+)"})])
        .collect();
    json!({
        "apiVersion": Kind::ClusterStorageContainer.api_version(),
        "kind": Kind::ClusterStorageContainer.name(),
        "metadata": {"name": "default"},
        "spec": {
            "container": {
                "name": keys::INITIALIZER_CONTAINER,
                "image": image("storage-initializer"),
                "imagePullPolicy": "IfNotPresent",
                "resources": {
                    "requests": {"cpu": "100m", "memory": "100Mi"},
                    "limits": {"cpu": "1", "memory": "1Gi"},
                },
            },
            "supportedUriFormats": formats,
            "supportsMultiModelDownload": true,
            "workloadType": "initContainer",
        },
    })
}

/// Returns the stock runtimes and the default storage container.
pub fn objects() -> impl Iterator<Item = Value> {
    runtimes().into_iter().chain([storage_container()])
}

/// Returns the built-in `data` with `changes` applied, for tests. Each change is a merge patch on a
/// section or, if it is a string, the section's whole text.
#[cfg(test)]
pub(crate) fn data_with(changes: &Value) -> Value {
    let mut data = data(Mode::Standard);
    for (key, change) in changes.entries() {
        let mut section = serde_json::from_str(data[key].text()).unwrap_or(json!({}));
        json_patch::merge(&mut section, change);
        data.set(
            key,
            change.as_str().map_or(section.to_string(), str::to_owned),
        );
    }
    data
}
