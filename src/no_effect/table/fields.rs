//! When each field of a spec acts.

use crate::no_effect::{
    needs::*,
    setting::{Need, Place::*, Setting},
};

pub const COMPONENT: &[Setting] = &[
    Setting::new(Component, &["*"], &[]),
    Setting::new(
        Component,
        &[
            "annotations",
            "labels",
            "storageUris",
            "storageUris.mountPath",
            "storageUris.uri",
        ],
        &[],
    ),
    Setting::new(Component, &["automountServiceAccountToken"], &[]).in_mesh_too(),
    Setting::new(
        Component,
        &["autoScaling"],
        &[
            STANDARD.or("use scaleMetric and scaleTarget, or Standard mode"),
            SCALED,
        ],
    ),
    Setting::new(
        Component,
        &[
            "autoScaling.behavior",
            "autoScaling.metrics",
            "autoScaling.metrics.type",
        ],
        &[],
    ),
    Setting::new(Component, &["autoScaling.metrics.resource"], &[RESOURCE]),
    Setting::new(
        Component,
        &[
            "autoScaling.metrics.resource.name",
            "autoScaling.metrics.resource.target",
            "autoScaling.metrics.resource.target.type",
        ],
        &[],
    ),
    Setting::new(
        Component,
        &["autoScaling.metrics.resource.target.averageUtilization"],
        &[SHARE],
    ),
    Setting::new(
        Component,
        &["autoScaling.metrics.resource.target.averageValue"],
        &[AMOUNT],
    ),
    Setting::new(
        Component,
        &["autoScaling.metrics.resource.target.value"],
        &[Need::never("in an External or PodMetric metric")
            .or("use averageValue, with the type AverageValue")],
    ),
    Setting::new(
        Component,
        &["autoScaling.metrics.external"],
        &[KEDA, EXTERNAL],
    ),
    Setting::new(
        Component,
        &["autoScaling.metrics.podmetric"],
        &[KEDA, POD_METRIC],
    ),
    Setting::new(
        Component,
        &[
            "autoScaling.metrics.external.authenticationRef",
            "autoScaling.metrics.external.authenticationRef.authModes",
            "autoScaling.metrics.external.authenticationRef.authenticationRef",
            "autoScaling.metrics.external.metric",
            "autoScaling.metrics.external.metric.backend",
            "autoScaling.metrics.external.metric.query",
            "autoScaling.metrics.external.metric.serverAddress",
            "autoScaling.metrics.external.target",
            "autoScaling.metrics.external.target.value",
        ],
        &[],
    ),
    Setting::new(
        Component,
        &["autoScaling.metrics.external.metric.namespace"],
        &[PROMETHEUS],
    ),
    Setting::new(
        Component,
        &[
            "autoScaling.metrics.podmetric.metric",
            "autoScaling.metrics.podmetric.metric.backend",
            "autoScaling.metrics.podmetric.metric.metricNames",
            "autoScaling.metrics.podmetric.metric.operationOverTime",
            "autoScaling.metrics.podmetric.metric.query",
            "autoScaling.metrics.podmetric.metric.serverAddress",
            "autoScaling.metrics.podmetric.target",
            "autoScaling.metrics.podmetric.target.value",
        ],
        &[],
    ),
    Setting::new(
        Component,
        &[
            "autoScaling.metrics.external.target.type",
            "autoScaling.metrics.podmetric.target.type",
        ],
        &[Need::noted(
            "at admission, where it says which amount is required. KEDA always takes value for \
             each pod",
        )],
    ),
    Setting::new(
        Component,
        &[
            "autoScaling.metrics.external.target.averageUtilization",
            "autoScaling.metrics.external.target.averageValue",
            "autoScaling.metrics.podmetric.target.averageUtilization",
            "autoScaling.metrics.podmetric.target.averageValue",
        ],
        &[Need::never("in a Resource metric").or("use value")],
    ),
    Setting::new(Component, &["batcher"], &[NO_EXPLAINER, PROTOCOL_V1]),
    Setting::new(
        Component,
        &["batcher.maxBatchSize", "batcher.maxLatency"],
        &[],
    ),
    Setting::new(
        Component,
        &["batcher.timeout"],
        &[Need::never("in name, since the agent has no such setting")
            .or("remove it, and use the component's timeout")],
    ),
    Setting::new(
        Component,
        &["canaryTrafficPercent"],
        &[KNATIVE.or("use spec.canary")],
    ),
    Setting::new(Component, &["containerConcurrency"], &[HAS_CONCURRENCY]),
    Setting::new(Component, &["deploymentStrategy"], &[STANDARD, NO_CANARY]),
    Setting::new(
        Component,
        &[
            "logger",
            "logger.metadataAnnotations",
            "logger.metadataHeaders",
            "logger.mode",
            "logger.url",
        ],
        &[],
    ),
    Setting::new(
        Component,
        &[
            "logger.batchInterval",
            "logger.batchSize",
            "logger.marshallerUrl",
            "logger.storage",
        ],
        &[STABLE_PREDICTOR],
    ),
    Setting::new(
        Component,
        &[
            "logger.storage.parameters",
            "logger.storage.path",
            "logger.storage.serviceAccountName",
        ],
        &[],
    ),
    Setting::new(
        Component,
        &["logger.storage.key"],
        &[Need::noted(
            "at admission, where KServe requires it. The credentials are those of the account",
        )],
    ),
    Setting::new(Component, &["maxReplicas"], &[ROOM]),
    Setting::new(Component, &["minReplicas"], &[NOT_SCALED_ELSEWHERE, FLOOR]),
    Setting::new(
        Component,
        &["scaleMetric"],
        &[SINGLE_METRIC, READABLE_METRIC],
    ),
    Setting::new(Component, &["scaleTarget"], &[SINGLE_METRIC]),
    Setting::new(Component, &["scaleMetricType"], &[UTILIZATION]),
    Setting::new(Component, &["timeout"], &[NO_CANARY, HAS_TIMEOUT]),
    Setting::new(Component, &["name"], &[]),
    Setting::new(Component, &["storageContainerName"], &[HAS_URI]),
    Setting::new(
        Component,
        &[
            "model",
            "model.modelFormat",
            "model.modelFormat.name",
            "model.modelFormat.version",
            "model.protocolVersion",
            "model.runtime",
            "model.storageUri",
            "model.storage",
            "model.storage.path",
        ],
        &[],
    )
    .in_mesh_too(),
    Setting::new(
        Component,
        &[
            "model.*",
            "model.runtimeVersion",
            "model.confidential",
            "model.confidential.enabled",
            "model.confidential.resourceId",
        ],
        &[],
    ),
    Setting::new(
        Component,
        &["model.storage.key", "model.storage.parameters"],
        &[DOWNLOADS],
    )
    .in_mesh_too(),
    Setting::new(Component, &["model.storage.schemaPath"], &[MESH]).in_mesh_too(),
    Setting::new(
        Component,
        &[
            "huggingface",
            "lightgbm",
            "onnx",
            "paddle",
            "pmml",
            "pytorch",
            "sklearn",
            "tensorflow",
            "triton",
            "xgboost",
        ],
        &[NO_CANARY.or("write it as model")],
    )
    .in_mesh_too(),
    Setting::new(Component, &["workerSpec"], &[STANDARD]),
    Setting::new(
        Component,
        &[
            "workerSpec.*",
            "workerSpec.pipelineParallelSize",
            "workerSpec.tensorParallelSize",
        ],
        &[],
    ),
    Setting::new(
        Component,
        &["art", "art.*", "art.config", "art.storageUri", "art.type"],
        &[],
    ),
    Setting::new(Component, &["art.runtimeVersion"], &[NO_IMAGE]),
    Setting::new(
        Component,
        &["art.storage"],
        &[Need::never("in a predictor").or("use storageUri")],
    ),
];

pub const GRAPH: &[Setting] = &[
    Setting::new(
        Graph,
        &[
            "affinity",
            "nodeName",
            "nodeSelector",
            "resources",
            "serviceAccountName",
            "tolerations",
        ],
        &[],
    ),
    Setting::new(
        Graph,
        &[
            "nodes",
            "nodes.routerType",
            "nodes.steps",
            "nodes.steps.dependency",
            "nodes.steps.mapPredictionsToInstances",
            "nodes.steps.name",
            "nodes.steps.nodeName",
            "nodes.steps.serviceName",
            "nodes.steps.serviceUrl",
        ],
        &[],
    ),
    Setting::new(
        Graph,
        &[
            "routerTimeouts",
            "routerTimeouts.serverIdle",
            "routerTimeouts.serverRead",
            "routerTimeouts.serverWrite",
            "routerTimeouts.serviceClient",
        ],
        &[],
    ),
    Setting::new(
        Graph,
        &["nodes.steps.condition"],
        &[Need::of_a_step("in a Sequence or a Switch")],
    ),
    Setting::new(
        Graph,
        &["nodes.steps.data"],
        &[Need::noted("in a Sequence")],
    ),
    Setting::new(
        Graph,
        &["nodes.steps.weight"],
        &[Need::of_a_step("in a Splitter")],
    ),
    Setting::new(Graph, &["maxReplicas"], &[ROOM]),
    Setting::new(Graph, &["minReplicas"], &[NOT_SCALED_ELSEWHERE, FLOOR]),
    Setting::new(
        Graph,
        &["scaleMetric"],
        &[
            SINGLE_METRIC.or("remove it, or use the class hpa"),
            READABLE_METRIC,
        ],
    ),
    Setting::new(
        Graph,
        &["scaleTarget"],
        &[SINGLE_METRIC.or("remove it, or use the class hpa")],
    ),
    Setting::new(Graph, &["timeout"], &[KNATIVE.or("use routerTimeouts")]),
];

pub const RUNTIME: &[Setting] = &[
    Setting::new(
        Runtime,
        &[
            "affinity",
            "annotations",
            "containers",
            "imagePullSecrets",
            "labels",
            "nodeSelector",
            "tolerations",
            "volumes",
            "disabled",
            "multiModel",
            "protocolVersions",
        ],
        &[],
    ),
    Setting::new(
        Runtime,
        &[
            "supportedModelFormats",
            "supportedModelFormats.autoSelect",
            "supportedModelFormats.name",
            "supportedModelFormats.priority",
            "supportedModelFormats.version",
        ],
        &[],
    ),
    Setting::new(
        Runtime,
        &["resourceClaims", "schedulerName", "workerSpec"],
        &[SINGLE_MODEL],
    ),
    Setting::new(
        Runtime,
        &[
            "workerSpec.affinity",
            "workerSpec.annotations",
            "workerSpec.containers",
            "workerSpec.imagePullSecrets",
            "workerSpec.labels",
            "workerSpec.nodeSelector",
            "workerSpec.tolerations",
            "workerSpec.volumes",
            "workerSpec.pipelineParallelSize",
            "workerSpec.resourceClaims",
            "workerSpec.schedulerName",
            "workerSpec.tensorParallelSize",
        ],
        &[],
    ),
    Setting::new(
        Runtime,
        &["hostIPC", "workerSpec.hostIPC"],
        &[NOT_PASSED_ON],
    ),
    Setting::new(
        Runtime,
        &[
            "builtInAdapter",
            "grpcDataEndpoint",
            "grpcEndpoint",
            "httpDataEndpoint",
            "replicas",
            "storageHelper",
        ],
        &[MULTI_MODEL],
    ),
    Setting::new(
        Runtime,
        &[
            "builtInAdapter.env",
            "builtInAdapter.memBufferBytes",
            "builtInAdapter.modelLoadingTimeoutMillis",
            "builtInAdapter.runtimeManagementPort",
            "builtInAdapter.serverType",
            "storageHelper.disabled",
        ],
        &[],
    ),
];

pub const OTHER: &[Setting] = &[
    Setting::new(
        Other,
        &[
            "canary",
            "canary.predictor",
            "canary.trafficPercent",
            "explainer",
            "predictor",
            "transformer",
        ],
        &[],
    ),
    Setting::new(
        Other,
        &[
            "inferenceService",
            "model",
            "model.framework",
            "model.memory",
            "model.storageUri",
        ],
        &[],
    ),
    Setting::new(
        Other,
        &[
            "container",
            "supportedUriFormats",
            "supportedUriFormats.prefix",
            "supportedUriFormats.regex",
            "supportsMultiModelDownload",
            "workloadType",
        ],
        &[],
    ),
];
