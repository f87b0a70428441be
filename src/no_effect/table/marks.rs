//! When each annotation and label acts.

use crate::{
    no_effect::{
        needs::*,
        setting::{Need, Place::*, Setting},
    },
    object::keys,
};

pub const MARKS: &[Setting] = &[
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
    Setting::new(Annotation, &[keys::EXPOSE], &[ON_THE_OBJECT, ROUTABLE]),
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
        &[keys::RIGHTS],
        &[Need::never("on an LLMInferenceService").or("remove it")],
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
        &[Need::never("as a label")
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
        &[Need::never("under another name").or("use networking.kserve.io/visibility")],
    ),
];
