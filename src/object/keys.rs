//! Annotation keys, label keys and well-known names: those that usher shares with KServe, Knative
//! and Kubernetes, and its own. Some that only one kind uses are declared with that kind.

macro_rules! public {
    ($($name:ident = $key:literal,)*) => {
        $(pub const $name: &str = concat!("serving.kserve.io/", $key);)*
        /// The annotation and label keys under `serving.kserve.io/` with which an unknown
        /// annotation is compared, to spot a misspelling.
        pub const PUBLIC: &[&str] = &[$($name),*];
    };
}

macro_rules! internal {
    ($($name:ident = $key:literal,)*) => {
        $(pub const $name: &str = concat!("internal.serving.kserve.io/", $key);)*
    };
}

public! {
    AUTOSCALER_CLASS = "autoscalerClass",
    AUTOSCALER_METRICS = "metrics",
    AUTOSCALER_TARGET = "targetUtilizationPercentage",
    DEPLOYMENT_MODE = "deploymentMode",
    DISABLE_AUTO_UPDATE = "disable-auto-update",
    DISABLE_LOCAL_MODEL = "disable-localmodel",
    GKE_ACCELERATOR = "gke-accelerator",
    GPU_RESOURCE_TYPES = "gpu-resource-types",
    GRAPH = "inferencegraph",
    INITIALIZER_UID = "storage-initializer-uid",
    MAX_SCALE = "max-scale",
    MESH_RUNTIME = "servingRuntime",
    MESH_SCHEMA_PATH = "schemaPath",
    MESH_SECRET_KEY = "secretKey",
    MIN_SCALE = "min-scale",
    METRIC_AGGREGATION =  "enable-metric-aggregation",
    NODE_GROUP = "nodegroup",
    PROMETHEUS_SCRAPING = "enable-prometheus-scraping",
    SERVER_TYPE = "server-type",
    SERVICE = "inferenceservice",
    STOP = "stop",
    STORAGE_SECRET_NAME = "storageSecretName",
    TAG_ROUTING = "enable-tag-routing",
    TRAINED_MODEL_ALLOCATED = "trainedmodel-allocated",
    WORKLOAD_KIND = "kind",
}

internal! {
    AGENT = "agent",
    AGENT_CONFIG_MAP = "configVolumeName",
    AGENT_CONFIG_PATH = "configMountPath",
    AGENT_MODEL_DIR = "modelDir",
    BATCHER = "batcher",
    BATCHER_MAX_LATENCY = "batcher-max-latency",
    BATCHER_MAX_SIZE = "batcher-max-batchsize",
    CONFIDENTIAL = "confidential-enabled",
    CONFIDENTIAL_RESOURCE = "confidential-resource-id",
    LOCAL_MODEL = "localmodel",
    LOCAL_MODEL_CLAIM = "localmodel-pvc-name",
    LOCAL_MODEL_NAMESPACE = "localmodel-namespace",
    LOCAL_MODEL_SOURCE = "localmodel-sourceuri",
    LOGGER = "logger",
    LOGGER_ANNOTATIONS = "logger-metadata-annotations",
    LOGGER_HEADERS = "logger-metadata-headers",
    LOGGER_MODE = "logger-mode",
    LOGGER_URL = "logger-sink-url",
    PREDICTOR_HOST = "predictor-host",
    PREDICTOR_PROTOCOL = "predictor-protocol",
    SOURCE_URI = "storage-initializer-sourceuri",
    STORAGE_CONTAINER = "storage-container-name",
    STORAGE_SPEC = "storage-spec",
    STORAGE_SPEC_KEY = "storage-spec-key",
    STORAGE_SPEC_PARAMETERS = "storage-spec-param",
}

pub const APP: &str = "app";
pub const APP_COMPONENT: &str = "app.kubernetes.io/component";
pub const APP_NAME: &str = "app.kubernetes.io/name";
pub const APP_PART_OF: &str = "app.kubernetes.io/part-of";
pub const COMPONENT: &str = "component";
pub const CONTROL_PLANE: &str = "control-plane";
pub const EXECUTOR_BACKEND: &str = "multinode/executor-backend";
pub const GATEWAY_NAME: &str = "gateway.networking.k8s.io/gateway-name";
pub const GENERATION: &str = "isvc.generation";
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
pub const MESH_ENABLED: &str = "modelmesh-enabled";
pub const MESH_SERVICE: &str = "modelmesh-service";
pub const METRICS_PATH: &str = "prometheus.kserve.io/path";
pub const METRICS_PORT: &str = "prometheus.kserve.io/port";
pub const MODEL_FORMAT: &str = "modelFormat";
pub const NODE_ROLE: &str = "multinode/role";
/// The name that KServe's Helm chart gives to the annotation [`STORAGE_SECRET_NAME`].
pub const OLDER_SECRET_NAME: &str = "serving.kserve.io/secretName";
pub const PARENT: &str = "inferenceservice";
pub const POD_SECURITY: &str = "pod-security.kubernetes.io/enforce";
pub const POD_TEMPLATE_HASH: &str = "pod-template-hash";
pub const READ_ONLY: &str = "storage.kserve.io/readonly";
pub const ROUTING_GROUP: &str = "serving.kserve.io/routing-group";
pub const VISIBILITY: &str = "networking.kserve.io/visibility";
pub const CLUSTER_LOCAL: &str = "cluster-local";

pub const CANARY_SPLIT: &str = "kserve-usher/canary-split";
pub const EXPOSE: &str = "kserve-usher/expose";
pub const GATEWAYS: &str = "kserve-usher/gateways";
pub const HPA_METRICS: &str = "kserve-usher/hpa-metrics";
pub const INGRESS_CLASS: &str = "kserve-usher/ingress-class";
pub const MAX_UNAVAILABLE: &str = "kserve-usher/max-unavailable";
pub const PROGRESS_DEADLINE: &str = "kserve-usher/progress-deadline-seconds";
pub const RIGHTS: &str = "kserve-usher/rights";
pub const SAFE_ROLLOUT: &str = "kserve-usher/safe-rollout";
pub const TLS_SECRET: &str = "kserve-usher/tls-secret";

pub const INITIALIZER_CPU_LIMIT: &str = "storage.kserve.io/initializer-cpu-limit";
pub const INITIALIZER_CPU_REQUEST: &str = "storage.kserve.io/initializer-cpu-request";
pub const INITIALIZER_MEMORY_LIMIT: &str = "storage.kserve.io/initializer-memory-limit";
pub const INITIALIZER_MEMORY_REQUEST: &str = "storage.kserve.io/initializer-memory-request";

pub const KNATIVE_CLASS: &str = "autoscaling.knative.dev/class";
pub const KNATIVE_INITIAL_SCALE: &str = "autoscaling.knative.dev/initial-scale";
pub const KNATIVE_MAX_SCALE: &str = "autoscaling.knative.dev/max-scale";
pub const KNATIVE_METRIC: &str = "autoscaling.knative.dev/metric";
pub const KNATIVE_MIN_SCALE: &str = "autoscaling.knative.dev/min-scale";
pub const KNATIVE_PASSTHROUGH: &str = "serving.knative.openshift.io/enablePassthrough";
pub const KNATIVE_REVISION: &str = "serving.knative.dev/revision";
pub const KNATIVE_ROLLOUT_DURATION: &str = "serving.knative.dev/rollout-duration";
pub const KNATIVE_SERVICE: &str = "serving.knative.dev/service";
pub const KNATIVE_TARGET: &str = "autoscaling.knative.dev/target";
pub const KNATIVE_VISIBILITY: &str = "networking.knative.dev/visibility";

pub const LLM_CONFIG_FINALIZER: &str = "serving.kserve.io/llmisvcconfig-finalizer";
pub const SERVICE_FINALIZER: &str = "inferenceservice.finalizers";
pub const TRAINED_MODEL_FINALIZER: &str = "trainedmodel.finalizer";

pub const MODEL_CONTAINER: &str = "kserve-container";
pub const TRANSFORMER_CONTAINER: &str = "transformer-container";
pub const WORKER_CONTAINER: &str = "worker-container";
pub const INITIALIZER_CONTAINER: &str = "storage-initializer";
pub const QUEUE_PROXY_CONTAINER: &str = "queue-proxy";
pub const AGENT_CONTAINER: &str = "agent";
pub const MODELCAR_CONTAINER: &str = "modelcar";

pub const KNATIVE_AUTOSCALER_MAP: &str = "config-autoscaler";
pub const KNATIVE_DEFAULTS_MAP: &str = "config-defaults";
pub const KNATIVE_FEATURES_MAP: &str = "config-features";
pub const KNATIVE_HPA: &str = "hpa.autoscaling.knative.dev";
pub const KNATIVE_KPA: &str = "kpa.autoscaling.knative.dev";

pub const CONFIG_MAP: &str = "inferenceservice-config";
/// The name of the Secret whose key `token` holds Prometheus's bearer token, and of that token's
/// ServiceAccount. A scrape with the token also gets the metrics' labels that name a namespace.
pub const METRICS_SECRET: &str = "usher-metrics";
pub const MESH_CONFIG_MAP: &str = "model-serving-config";
pub const MESH_DEFAULTS_MAP: &str = "model-serving-config-defaults";
pub const MESH_CONSTRAINTS_MAP: &str = "tc-config";
pub const MESH_ETCD_SECRET: &str = "model-serving-etcd";
/// The value of [`MANAGED_BY`] on all that ModelMesh mode makes.
pub const MESH_CONTROLLER: &str = "modelmesh-controller";
pub const GLOBAL_CA_BUNDLE: &str = "global-ca-bundle";
pub const MODEL_DIR: &str = "/mnt/models";
pub const MODEL_CONFIG_DIR: &str = "/mnt/configs";
pub const HTTP_PORT: i64 = 8080;
pub const AGENT_PORT: i64 = 9081;
