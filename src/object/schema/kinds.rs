//! The fields of KServe's kinds, as of v0.20.0.

use super::{
    builtin::{Builtin, INT32, INT64},
    shape::{
        Field,
        Shape::{self, Any, Bool, Choice, Quantity, Text},
    },
};
use crate::object::{keys, service::LEGACY};
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc};

const SCALE_METRIC: Shape = Choice(&["cpu", "memory", "concurrency", "rps"]);
const TARGET_TYPE: Shape = Choice(&["Utilization", "Value", "AverageValue"]);

/// A name that ends in `!` is required.
fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Shape)>) -> Shape {
    Any.with(fields)
}

fn list(item: Shape) -> Shape {
    Shape::List(Arc::new(item))
}

fn text_map() -> Shape {
    Shape::Map(Arc::new(Text))
}

impl Shape {
    fn edit(self, change: impl FnOnce(&mut BTreeMap<String, Field>)) -> Shape {
        let mut fields = if let Shape::Object(fields) = self {
            fields
        } else {
            Arc::default()
        };
        change(Arc::make_mut(&mut fields));
        Shape::Object(fields)
    }

    pub(crate) fn with<'a>(self, more: impl IntoIterator<Item = (&'a str, Shape)>) -> Shape {
        self.edit(|fields| {
            for (name, shape) in more {
                let field = Field {
                    shape,
                    required: name.ends_with('!'),
                    default: None,
                };
                fields.insert(name.trim_end_matches('!').to_owned(), field);
            }
        })
    }

    fn defaulting(self, name: &str, shape: Shape, default: impl Into<Value>) -> Shape {
        let field = Field {
            shape,
            required: false,
            default: Some(default.into()),
        };
        self.edit(|fields| drop(fields.insert(name.to_owned(), field)))
    }
}

pub fn service(k8s: &Builtin) -> Shape {
    let storage = object([("key", Text), ("parameters", text_map()), ("path", Text)]);
    let component = component(k8s, &storage);
    let server = k8s.get("Container").with([
        ("runtimeVersion", Text),
        ("storage", storage.with([("schemaPath", Text)])),
        ("storageUri", Text),
    ]);
    let framework = server.clone().with([
        (
            "confidential",
            object([("enabled!", Bool), ("resourceId", Text)]),
        ),
        ("protocolVersion", Text),
    ]);
    let model = framework.clone().with([
        ("modelFormat", object([("name!", Text), ("version", Text)])),
        ("runtime", Text),
    ]);
    let predictor = component
        .clone()
        .with(LEGACY.iter().map(|legacy| (legacy.key, framework.clone())))
        .with([
            ("model", model),
            ("name", Text),
            ("storageContainerName", Text),
            ("workerSpec", parallel(k8s.get("PodSpec"))),
        ]);
    let canary = object([
        ("predictor!", predictor.clone()),
        ("trafficPercent!", Shape::Integer { min: 0, max: 100 }),
    ]);
    object([
        ("canary", list(canary)),
        (
            "explainer",
            component
                .clone()
                .with([("art", server.with([("config", text_map()), ("type", Text)]))]),
        ),
        ("predictor!", predictor),
        ("transformer", component),
    ])
}

fn parallel(pod: Shape) -> Shape {
    pod.with([
        ("pipelineParallelSize", INT64),
        ("tensorParallelSize", INT64),
    ])
}

fn component(k8s: &Builtin, storage: &Shape) -> Shape {
    let logger = object([
        ("batchInterval", Text),
        ("batchSize", INT64),
        ("marshallerUrl", Text),
        ("metadataAnnotations", list(Text)),
        ("metadataHeaders", list(Text)),
        ("mode", Choice(&["all", "request", "response"])),
        (
            "storage",
            storage.clone().with([("serviceAccountName", Text)]),
        ),
        ("url", Text),
    ]);
    k8s.get("PodSpec").with([
        ("annotations", text_map()),
        (
            "autoScaling",
            object([
                ("behavior", k8s.get("HorizontalPodAutoscalerBehavior")),
                ("metrics", list(metric())),
            ]),
        ),
        (
            "batcher",
            object([
                ("maxBatchSize", INT64),
                ("maxLatency", INT64),
                ("timeout", INT64),
            ]),
        ),
        ("canaryTrafficPercent", INT64),
        ("containerConcurrency", INT64),
        ("deploymentStrategy", k8s.get("DeploymentStrategy")),
        ("labels", text_map()),
        ("logger", logger),
        ("maxReplicas", INT32),
        ("minReplicas", INT32),
        ("scaleMetric", SCALE_METRIC),
        ("scaleMetricType", TARGET_TYPE),
        ("scaleTarget", INT32),
        (
            "storageUris",
            list(object([("uri!", Text)]).defaulting("mountPath", Text, keys::MODEL_DIR)),
        ),
        ("timeout", INT64),
    ])
}

fn metric() -> Shape {
    let target = object([
        ("averageUtilization", INT32),
        ("averageValue", Quantity),
        ("type", TARGET_TYPE),
        ("value", Quantity),
    ]);
    let source = object([("target!", target)]);
    let query = object([("query", Text), ("serverAddress", Text)]);
    let external = query.clone().with([
        ("backend", Choice(&["prometheus", "graphite"])),
        ("namespace", Text),
    ]);
    let pod = query.with([
        ("backend", Choice(&["opentelemetry"])),
        ("metricNames", list(Text)),
        ("operationOverTime", Text),
    ]);
    let authentication = object([
        ("authModes", Text),
        ("authenticationRef!", object([("name!", Text)])),
    ]);
    object([
        (
            "external",
            source
                .clone()
                .with([("authenticationRef", authentication), ("metric!", external)]),
        ),
        ("podmetric", source.clone().with([("metric!", pod)])),
        (
            "resource",
            source.with([("name!", Choice(&["cpu", "memory"]))]),
        ),
        ("type!", Choice(&["Resource", "External", "PodMetric"])),
    ])
}

fn scheduling(k8s: &Builtin) -> Shape {
    object([
        ("affinity", k8s.get("Affinity")),
        ("nodeSelector", text_map()),
        ("tolerations", list(k8s.get("Toleration"))),
    ])
}

pub fn graph(k8s: &Builtin) -> Shape {
    let texts = [
        "condition",
        "data",
        "name",
        "nodeName",
        "serviceName",
        "serviceUrl",
    ]
    .map(|name| (name, Text));
    let step = object(texts).with([
        ("dependency", Choice(&["Soft", "Hard"])),
        ("mapPredictionsToInstances", Bool),
        ("weight", INT64),
    ]);
    let node = object([
        (
            "routerType!",
            Choice(&["Sequence", "Splitter", "Ensemble", "Switch"]),
        ),
        ("steps", list(step)),
    ]);
    scheduling(k8s).with([
        ("maxReplicas", INT32),
        ("minReplicas", INT32),
        ("nodeName", Text),
        ("nodes!", Shape::Map(Arc::new(node))),
        ("resources", k8s.get("ResourceRequirements")),
        (
            "routerTimeouts",
            object(
                ["serverIdle", "serverRead", "serverWrite", "serviceClient"]
                    .map(|name| (name, INT64)),
            ),
        ),
        ("scaleMetric", SCALE_METRIC),
        ("scaleTarget", INT32),
        ("serviceAccountName", Text),
        ("timeout", INT64),
    ])
}

pub fn trained_model() -> Shape {
    let model = object([
        ("framework!", Text),
        ("memory!", Quantity),
        ("storageUri!", Text),
    ]);
    object([("inferenceService!", Text), ("model!", model)])
}

/// ModelMesh's own kind.
pub fn predictor(k8s: &Builtin) -> Shape {
    let storage = object(["key", "path", "schemaPath"].map(|name| (name, Text))).with([
        ("parameters", text_map()),
        (
            "persistentVolumeClaim",
            k8s.get("PersistentVolumeClaimVolumeSource"),
        ),
        ("s3", object([("bucket", Text), ("secretKey!", Text)])),
    ]);
    object(
        [
            "path",
            "protocolVersion",
            "schemaPath",
            "serviceAccountName",
        ]
        .map(|name| (name, Text)),
    )
    .with([
        ("gpu", Choice(&["required", "preferred"])),
        ("modelType!", object([("name!", Text), ("version", Text)])),
        ("runtime", object([("name!", Text)])),
        ("storage", storage),
    ])
}

pub fn runtime(k8s: &Builtin) -> Shape {
    let pod = scheduling(k8s).with([
        ("annotations", text_map()),
        (
            "containers!",
            list(k8s.get("Container").with([("name!", Text)])),
        ),
        ("hostIPC", Bool),
        ("imagePullSecrets", list(k8s.get("LocalObjectReference"))),
        ("labels", text_map()),
        ("schedulerName", Text),
        ("volumes", list(k8s.get("Volume"))),
    ]);
    let adapter = object([
        ("env", list(k8s.get("EnvVar"))),
        ("memBufferBytes", INT64),
        ("modelLoadingTimeoutMillis", INT64),
        ("runtimeManagementPort", INT64),
        ("serverType", Text),
    ]);
    let priority = Shape::Integer {
        min: 1,
        max: i32::MAX.into(),
    };
    pod.clone().with([
        ("builtInAdapter", adapter),
        ("disabled", Bool),
        ("grpcDataEndpoint", Text),
        ("grpcEndpoint", Text),
        ("httpDataEndpoint", Text),
        ("multiModel", Bool),
        ("protocolVersions", list(Text)),
        ("replicas", INT64),
        ("storageHelper", object([("disabled", Bool)])),
        (
            "supportedModelFormats",
            list(object([
                ("autoSelect", Bool),
                ("name!", Text),
                ("priority", priority),
                ("version", Text),
            ])),
        ),
        ("workerSpec", parallel(pod)),
    ])
}

pub fn storage_container(k8s: &Builtin) -> Shape {
    object([
        ("container!", k8s.get("Container").with([("name!", Text)])),
        (
            "supportedUriFormats!",
            list(object([("prefix", Text), ("regex", Text)])),
        ),
    ])
    .defaulting("supportsMultiModelDownload", Bool, false)
    .defaulting("workloadType", Text, "initContainer")
}

pub fn resource(k8s: &Builtin, spec: Shape) -> Shape {
    object([
        ("apiVersion", Text),
        ("kind", Text),
        ("metadata", k8s.get("ObjectMeta")),
        ("spec", spec),
        ("status", Any),
    ])
}
