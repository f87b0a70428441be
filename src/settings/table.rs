//! When each field, annotation, label and config key acts. `docs/settings.md` is made from this.
//!
//! In Knative mode a pod's own fields are held to `receivers::knative::fields` too.

use super::{
    needs::*,
    setting::{
        Need,
        Place::{self, *},
        Setting,
    },
};
use crate::object::keys;
use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

pub fn all() -> impl Iterator<Item = &'static Setting> {
    [COMPONENT, GRAPH, RUNTIME, OTHER, MARKS, CONFIG]
        .into_iter()
        .flatten()
}

/// The row of a key, or else that of the `*` beside it.
pub fn find(place: Place, key: &str) -> Option<&'static Setting> {
    static INDEX: LazyLock<BTreeMap<Place, HashMap<&str, &Setting>>> = LazyLock::new(|| {
        let mut index = BTreeMap::<_, HashMap<_, _>>::new();
        for row in all() {
            let keys = row.keys.iter().map(|key| (key.trim_end_matches('*'), row));
            index.entry(row.place).or_default().extend(keys);
        }
        index
    });
    let rows = INDEX.get(&place)?;
    let separator = if matches!(place, Annotation | Label) {
        '/'
    } else {
        '.'
    };
    let stem = || key.rfind(separator).map_or("", |at| &key[..=at]);
    rows.get(key).or_else(|| rows.get(stem())).copied()
}

const COMPONENT: &[Setting] = &[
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

const GRAPH: &[Setting] = &[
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

const RUNTIME: &[Setting] = &[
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

const OTHER: &[Setting] = &[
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

const MARKS: &[Setting] = &[
    Setting::new(Annotation, &[keys::DEPLOYMENT_MODE], &[ON_THE_OBJECT]).in_mesh_too(),
    Setting::new(Annotation, &[keys::STOP], &[TRUTH_IN_ANY_CASE]).in_mesh_too(),
    Setting::new(
        Annotation,
        &[keys::AUTOSCALER_CLASS],
        &[WORKERS_OR_STANDARD],
    ),
    Setting::new(
        Annotation,
        &[keys::AUTOSCALER_TARGET],
        &[HPA, NO_SCALE_FIELD, PERCENTAGE],
    ),
    Setting::new(
        Annotation,
        &[keys::AUTOSCALER_METRICS],
        &[HPA, NO_SCALE_FIELD, ANNOTATED_METRIC],
    ),
    Setting::new(
        Annotation,
        &[keys::DISABLE_AUTO_UPDATE],
        &[SERVICE, ON_THE_OBJECT, TRUE_OR_FALSE],
    ),
    Setting::new(
        Annotation,
        &[keys::DISABLE_LOCAL_MODEL],
        &[SERVICE, ON_THE_OBJECT],
    ),
    Setting::new(
        Annotation,
        &[keys::NODE_GROUP],
        &[SERVICE, ON_THE_OBJECT, LOCAL_MODELS],
    ),
    Setting::new(Annotation, &[keys::SAFE_ROLLOUT], &[SERVICE, STANDARD]),
    Setting::new(Annotation, &[keys::PROGRESS_DEADLINE], &[STANDARD]),
    Setting::new(
        Annotation,
        &[keys::MAX_UNAVAILABLE],
        &[SERVICE, STANDARD, NO_CANARY],
    ),
    Setting::new(
        Annotation,
        &[keys::CANARY_SPLIT],
        &[SERVICE, STANDARD, SPLITS],
    ),
    Setting::new(Annotation, &[keys::HPA_METRICS], &[STANDARD, HPA]),
    Setting::new(Annotation, &[keys::GATEWAYS], &[HTTP_ROUTE, NO_CANARY]),
    Setting::new(
        Annotation,
        &[keys::INGRESS_CLASS, keys::TLS_SECRET],
        &[OWN_INGRESS, NO_CANARY, ENTRY],
    ),
    Setting::new(Annotation, &[keys::EXPOSE], &[A_GRAPH, STANDARD, ROUTABLE]),
    Setting::new(
        Annotation,
        &[
            keys::INITIALIZER_CPU_REQUEST,
            keys::INITIALIZER_MEMORY_REQUEST,
        ],
        &[SERVICE, INITIALIZED, PASSED_ON],
    ),
    Setting::new(
        Annotation,
        &[keys::INITIALIZER_CPU_LIMIT, keys::INITIALIZER_MEMORY_LIMIT],
        &[SERVICE, INITIALIZED, PASSED_ON, ABOVE_REQUEST],
    ),
    Setting::new(
        Annotation,
        &["kserve-usher/*", "storage.kserve.io/*"],
        &[Need::never("under a name that usher knows").or("check its spelling")],
    ),
    Setting::new(Annotation, &[keys::GKE_ACCELERATOR], &[SERVICE, HAS_GPU]),
    Setting::new(Annotation, &[keys::GPU_RESOURCE_TYPES], &[HAS_WORKERS]),
    Setting::new(
        Annotation,
        &[keys::INITIALIZER_UID],
        &[SERVICE, DOWNLOADS, USER_ID],
    ),
    Setting::new(
        Annotation,
        &[keys::READ_ONLY],
        &[SERVICE, LOADS, TRUE_OR_FALSE],
    ),
    Setting::new(
        Annotation,
        &[keys::STORAGE_SECRET_NAME, keys::OLDER_SECRET_NAME],
        &[
            SERVICE,
            Need::noted(
                "under the name that the config's storageSecretNameAnnotation gives; the other \
                 draws a warning",
            ),
        ],
    ),
    Setting::new(
        Annotation,
        &[keys::METRIC_AGGREGATION, keys::PROMETHEUS_SCRAPING],
        &[SERVICE, TRUE_OR_FALSE, PROXY],
    ),
    Setting::new(Annotation, &[keys::METRICS_PATH, keys::METRICS_PORT], &[]),
    Setting::new(
        Annotation,
        &[keys::TAG_ROUTING],
        &[SERVICE, KNATIVE, TRUE_OR_FALSE],
    ),
    Setting::new(
        Annotation,
        &[
            keys::MESH_RUNTIME,
            keys::MESH_SCHEMA_PATH,
            keys::MESH_SECRET_KEY,
        ],
        &[MESH, ON_THE_OBJECT],
    )
    .in_mesh_too(),
    Setting::new(
        Annotation,
        &[keys::MAX_SCALE, keys::MIN_SCALE],
        &[Need::never("on a runtime for ModelMesh").or("use minReplicas and maxReplicas")],
    )
    .in_mesh_too(),
    Setting::new(
        Annotation,
        &[keys::SERVER_TYPE],
        &[Need::never("on a runtime").or("move it there")],
    ),
    Setting::new(
        Annotation,
        &[
            "eks.amazonaws.com/role-arn",
            "serving.kserve.io/s3-cabundle",
            "serving.kserve.io/s3-cabundle-configmap",
            "serving.kserve.io/s3-endpoint",
            "serving.kserve.io/s3-region",
            "serving.kserve.io/s3-useaccelerate",
            "serving.kserve.io/s3-useanoncredential",
            "serving.kserve.io/s3-usehttps",
            "serving.kserve.io/s3-usevirtualbucket",
            "serving.kserve.io/s3-verifyssl",
        ],
        &[
            Need::never("on the Secret that holds the keys, or on a ServiceAccount with a role")
                .or("move it there"),
        ],
    ),
    Setting::new(
        Annotation,
        &[
            "serving.kserve.io/exp-dra-cel-selector",
            "serving.kserve.io/exp-dra-container-name",
            "serving.kserve.io/exp-dra-device-class",
            "serving.kserve.io/exp-dra-device-count",
        ],
        &[Need::never("on an LLMInferenceService").or("use resourceClaims")],
    ),
    Setting::new(
        Annotation,
        &[
            "serving.kserve.io/logger-secret-file",
            "serving.kserve.io/logger-secret-name",
            "serving.kserve.io/logger-secret-path",
        ],
        &[Need::never("in older releases of KServe").or("use logger.storage.serviceAccountName")],
    ),
    Setting::new(
        Annotation,
        &[
            keys::VISIBILITY,
            keys::KNATIVE_VISIBILITY,
            "serving.knative.dev/visibility",
            "serving.kserve.io/visibility",
        ],
        &[Need::never("as a label, so the service is published")
            .or("write networking.kserve.io/visibility: cluster-local under metadata.labels")],
    ),
    Setting::new(
        Annotation,
        &[
            keys::KNATIVE_CLASS,
            "autoscaling.knative.dev/initialScale",
            "autoscaling.knative.dev/target-burst-capacity",
            "autoscaling.knative.dev/targetBurstCapacity",
            "autoscaling.knative.dev/target-utilization-percentage",
            "autoscaling.knative.dev/targetUtilizationPercentage",
            "autoscaling.knative.dev/window",
        ],
        &[KNATIVE.or("use minReplicas, maxReplicas, scaleMetric and scaleTarget")],
    ),
    Setting::new(
        Annotation,
        &[
            "autoscaling.knative.dev/activation-scale",
            "autoscaling.knative.dev/metric-aggregation-algorithm",
            "autoscaling.knative.dev/metricAggregationAlgorithm",
            "autoscaling.knative.dev/panic-threshold-percentage",
            "autoscaling.knative.dev/panicThresholdPercentage",
            "autoscaling.knative.dev/panic-window-percentage",
            "autoscaling.knative.dev/panicWindowPercentage",
            "autoscaling.knative.dev/scale-down-delay",
            "autoscaling.knative.dev/scaleDownDelay",
            "autoscaling.knative.dev/scale-to-zero-pod-retention-period",
            "autoscaling.knative.dev/scaleToZeroPodRetentionPeriod",
        ],
        &[
            KNATIVE.or("use minReplicas, maxReplicas and autoScaling"),
            KPA,
        ],
    ),
    Setting::new(
        Annotation,
        &["autoscaling.knative.dev/*"],
        &[Need::never("under a name that Knative 1.21 knows").or("check its spelling")],
    ),
    Setting::new(
        Annotation,
        &[
            "alb.ingress.kubernetes.io/*",
            "nginx.ingress.kubernetes.io/*",
            "traefik.ingress.kubernetes.io/*",
        ],
        &[INGRESS, ON_THE_OBJECT],
    ),
    Setting::new(
        Annotation,
        &[keys::KNATIVE_MIN_SCALE, "autoscaling.knative.dev/minScale"],
        &[IS_MIN_REPLICAS],
    ),
    Setting::new(
        Annotation,
        &[keys::KNATIVE_MAX_SCALE, "autoscaling.knative.dev/maxScale"],
        &[KNATIVE.or("set maxReplicas instead"), NO_MAX_REPLICAS],
    ),
    Setting::new(
        Annotation,
        &[keys::KNATIVE_TARGET],
        &[KNATIVE.or("set scaleTarget instead"), NO_SCALE_TARGET],
    ),
    Setting::new(
        Annotation,
        &[keys::KNATIVE_METRIC],
        &[KNATIVE.or("set scaleMetric instead"), NO_SCALE_METRIC],
    ),
    Setting::new(
        Annotation,
        &[keys::KNATIVE_INITIAL_SCALE],
        &[KNATIVE, INITIAL_SCALE],
    ),
    Setting::new(
        Annotation,
        &[
            "features.knative.dev/*",
            "queue.sidecar.serving.knative.dev/*",
            "serving.knative.dev/*",
        ],
        &[KNATIVE],
    ),
    Setting::new(
        Annotation,
        &[keys::KNATIVE_ROLLOUT_DURATION],
        &[KNATIVE, SERVICE],
    ),
    Setting::new(
        Annotation,
        &["networking.knative.dev/*"],
        &[
            Need::never("on a Knative Service itself, and KServe puts it on the revisions")
                .or("remove it, and set it in Knative's config-network"),
        ],
    ),
    Setting::new(
        Label,
        &[keys::VISIBILITY, keys::KNATIVE_VISIBILITY],
        &[CLUSTER_LOCAL, WHOLE_OR_KNATIVE],
    ),
    Setting::new(
        Label,
        &[
            "serving.knative.dev/visibility",
            "serving.kserve.io/visibility",
        ],
        &[
            Need::never("under another name, so the service is published")
                .or("use networking.kserve.io/visibility"),
        ],
    ),
];

pub const CONFIG: &[Setting] = &[
    Setting::new(
        Config,
        &[
            "agent.image",
            "agent.cpuLimit",
            "agent.cpuRequest",
            "agent.memoryLimit",
            "agent.memoryRequest",
        ],
        &[],
    ),
    Setting::new(
        Config,
        &[
            "autoscaler.scaleDownStabilizationWindowSeconds",
            "autoscaler.scaleUpStabilizationWindowSeconds",
        ],
        &[Need::noted("with the autoscaler class hpa or keda")],
    ),
    Setting::new(
        Config,
        &[
            "batcher.image",
            "batcher.maxBatchSize",
            "batcher.maxLatency",
            "batcher.cpuLimit",
            "batcher.cpuRequest",
            "batcher.memoryLimit",
            "batcher.memoryRequest",
        ],
        &[Need::noted(
            "in name: the agent's image and resources count, and the service's own batcher",
        )],
    ),
    Setting::new(
        Config,
        &[
            "logger.image",
            "logger.cpuLimit",
            "logger.cpuRequest",
            "logger.memoryLimit",
            "logger.memoryRequest",
        ],
        &[Need::noted("in name: the agent's count")],
    ),
    Setting::new(
        Config,
        &[
            "credentials.storageSecretNameAnnotation",
            "credentials.storageSpecSecretName",
            "credentials.gcs.gcsCredentialFileName",
        ],
        &[],
    ),
    Setting::new(
        Config,
        &[
            "credentials.s3.s3AccessKeyIDName",
            "credentials.s3.s3CABundle",
            "credentials.s3.s3CABundleConfigMap",
            "credentials.s3.s3Endpoint",
            "credentials.s3.s3Region",
            "credentials.s3.s3SecretAccessKeyName",
            "credentials.s3.s3UseAccelerate",
            "credentials.s3.s3UseAnonymousCredential",
            "credentials.s3.s3UseHttps",
            "credentials.s3.s3UseVirtualBucket",
            "credentials.s3.s3VerifySSL",
        ],
        &[],
    ),
    Setting::new(Config, &["deploy.defaultDeploymentMode"], &[]),
    Setting::new(
        Config,
        &[
            "deploy.deploymentRolloutStrategy.defaultRollout.maxSurge",
            "deploy.deploymentRolloutStrategy.defaultRollout.maxUnavailable",
        ],
        &[STANDARD_BY_DEFAULT],
    ),
    Setting::new(
        Config,
        &["explainers.art.defaultImageVersion", "explainers.art.image"],
        &[],
    ),
    Setting::new(
        Config,
        &[
            "inferenceService.serviceAnnotationDisallowedList",
            "inferenceService.serviceLabelDisallowedList",
            "inferenceService.resource.cpuLimit",
            "inferenceService.resource.cpuRequest",
            "inferenceService.resource.memoryLimit",
            "inferenceService.resource.memoryRequest",
        ],
        &[],
    ),
    Setting::new(Config, &["ingress.urlScheme", "ingress.ingressDomain"], &[]),
    Setting::new(
        Config,
        &[
            "ingress.disableHTTPRouteTimeout",
            "ingress.disableIngressCreation",
            "ingress.domainTemplate",
            "ingress.enableGatewayApi",
            "ingress.ingressClassName",
            "ingress.kserveIngressGateway",
        ],
        &[Need::noted("in Standard mode")],
    ),
    Setting::new(
        Config,
        &[
            "ingress.disableIstioVirtualHost",
            "ingress.ingressGateway",
            "ingress.knativeLocalGatewayService",
            "ingress.localGateway",
            "ingress.localGatewayService",
        ],
        &[Need::noted("in Knative mode")],
    ),
    Setting::new(
        Config,
        &["ingress.additionalIngressDomains"],
        &[FURTHER_DOMAINS],
    ),
    Setting::new(Config, &["ingress.pathTemplate"], &[PATHS]),
    Setting::new(
        Config,
        &["ingress.ingressPathTemplate"],
        &[Need::noted("on a service's Ingress"), STRIPPED],
    ),
    Setting::new(
        Config,
        &[
            "ingress.rawDeployment.pathMatchType",
            "ingress.rawDeployment.pathRewriteTarget",
        ],
        &[Need::noted("on a service's HTTPRoutes")],
    ),
    Setting::new(
        Config,
        &[
            "ingress.enableLLMInferenceServiceTLS",
            "ingress.modelBasedRoutingHeaderName",
            "ingress.modelBasedRoutingMode",
        ],
        &[Need::noted("for the controller of LLMInferenceService")],
    ),
    Setting::new(Config, &["localModel.enabled"], &[]),
    Setting::new(
        Config,
        &["usher.safeRollouts"],
        &[Need::noted("in Standard mode")],
    ),
    Setting::new(
        Config,
        &[
            "localModel.defaultJobImage",
            "localModel.disableVolumeManagement",
            "localModel.fsGroup",
            "localModel.jobNamespace",
            "localModel.jobTTLSecondsAfterFinished",
            "localModel.reconcilationFrequencyInSecs",
        ],
        &[Need::noted("for the controller of local model caches")],
    ),
    Setting::new(
        Config,
        &[
            "logger.batchInterval",
            "logger.batchSize",
            "logger.caBundle",
            "logger.caCertFile",
            "logger.defaultUrl",
            "logger.marshallerUrl",
            "logger.storage.parameters",
            "logger.storage.path",
            "logger.storage.serviceAccountName",
            "logger.tlsSkipVerify",
        ],
        &[],
    ),
    Setting::new(
        Config,
        &["logger.storage.key"],
        &[Need::noted(
            "in name: the credentials are those of the account",
        )],
    ),
    Setting::new(
        Config,
        &[
            "metricsAggregator.enableMetricAggregation",
            "metricsAggregator.enablePrometheusScraping",
        ],
        &[Need::noted("in Knative mode")],
    ),
    Setting::new(Config, &["multiNode.customGPUResourceTypeList"], &[]),
    Setting::new(
        Config,
        &[
            "opentelemetryCollector.metricReceiverEndpoint",
            "opentelemetryCollector.metricScalerEndpoint",
            "opentelemetryCollector.scrapeInterval",
            "opentelemetryCollector.resource.cpuLimit",
            "opentelemetryCollector.resource.cpuRequest",
            "opentelemetryCollector.resource.memoryLimit",
            "opentelemetryCollector.resource.memoryRequest",
        ],
        &[Need::noted("with the autoscaler class keda")],
    ),
    Setting::new(
        Config,
        &[
            "router.headers",
            "router.image",
            "router.imagePullPolicy",
            "router.imagePullSecrets",
            "router.cpuLimit",
            "router.cpuRequest",
            "router.memoryLimit",
            "router.memoryRequest",
        ],
        &[],
    ),
    Setting::new(Config, &["security.autoMountServiceAccountToken"], &[]),
    Setting::new(
        Config,
        &["service.serviceClusterIPNone"],
        &[Need::noted("in Standard mode")],
    ),
    Setting::new(
        Config,
        &[
            "storageInitializer.image",
            "storageInitializer.cpuLimit",
            "storageInitializer.cpuRequest",
            "storageInitializer.memoryLimit",
            "storageInitializer.memoryRequest",
        ],
        &[Need::noted("where no ClusterStorageContainer sets its own")],
    ),
    Setting::new(
        Config,
        &[
            "storageInitializer.caBundleConfigMapName",
            "storageInitializer.caBundleVolumeMountPath",
            "storageInitializer.cpuModelcar",
            "storageInitializer.enableModelcar",
            "storageInitializer.enableOciModelSupport",
            "storageInitializer.memoryModelcar",
            "storageInitializer.ociModelMode",
            "storageInitializer.uidModelcar",
        ],
        &[],
    ),
    Setting::new(
        Config,
        &["storageInitializer.ociInsecureRegistry"],
        &[Need::noted("for a model that is fetched from an image")],
    ),
];
