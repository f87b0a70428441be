//! Views of an InferenceService, as of KServe v0.20.0. The code for graphs, TrainedModels and pods
//! uses these views too.

use super::{
    container::Container,
    declare::views,
    leaves::{Flag, Int32, Int64, List, Map, StringMap, Text},
    meta::{Object, ServingStatus},
    node::Node,
    pod::PodSpec,
    scaling::{AutoScaling, SCALE_METRICS, TARGET_TYPES},
};
use crate::object::{keys, legacy::LEGACY};

views! {
    pub InferenceService(Object) {
        spec: InferenceSpec = "spec",
        status: InferenceStatus = "status" => unchecked(),
    }

    pub InferenceSpec(Node) {
        canary: List<Canary> = "canary",
        explainer: ExplainerSpec = "explainer",
        predictor: PredictorSpec = "predictor" => required(),
        transformer: ComponentSpec = "transformer",
    }

    pub Canary(Node) {
        predictor: PredictorSpec = "predictor" => required(),
        traffic_percent: Int32 = "trafficPercent" => between(0, 100) => required(),
    }

    pub ComponentSpec(PodSpec) {
        annotations: StringMap = "annotations",
        auto_scaling: AutoScaling = "autoScaling",
        batcher: Batcher = "batcher",
        canary_traffic_percent: Int64 = "canaryTrafficPercent",
        container_concurrency: Int64 = "containerConcurrency",
        deployment_strategy: Strategy = "deploymentStrategy",
        labels: StringMap = "labels",
        logger: LoggerSpec = "logger",
        max_replicas: Int32 = "maxReplicas",
        min_replicas: Int32 = "minReplicas",
        scale_metric: Text = "scaleMetric" => one_of(SCALE_METRICS),
        scale_metric_type: Text = "scaleMetricType" => one_of(TARGET_TYPES),
        scale_target: Int32 = "scaleTarget",
        storage_uris: List<StorageUri> = "storageUris",
        timeout: Int64 = "timeout",
    }

    pub PredictorSpec(ComponentSpec) {
        model: ModelSpec = "model",
        name: Text = "name",
        storage_container_name: Text = "storageContainerName",
        worker_spec: WorkerSpec = "workerSpec",
        ..LEGACY.iter().map(|legacy| (legacy.key, Field::of(Framework::shape())))
    }

    pub ExplainerSpec(ComponentSpec) {
        art: Art = "art",
    }

    pub WorkerSpec(PodSpec) {
        pipeline_parallel_size: Int64 = "pipelineParallelSize",
        tensor_parallel_size: Int64 = "tensorParallelSize",
    }

    /// The fields that `model`, `art` and legacy keys such as `sklearn` share: a container's
    /// fields, the runtime's version and the model's location.
    pub ServerSpec(Container) {
        runtime_version: Text = "runtimeVersion",
        storage: ModelStorage = "storage",
        storage_uri: Text = "storageUri",
    }

    pub Framework(ServerSpec) {
        confidential: Confidential = "confidential",
        protocol_version: Text = "protocolVersion",
    }

    pub ModelSpec(Framework) {
        model_format: ModelFormat = "modelFormat",
        runtime: Text = "runtime",
    }

    pub Art(ServerSpec) {
        config: StringMap = "config",
        r#type: Text = "type",
    }

    pub ModelFormat(Node) {
        name: Text = "name" => required(),
        version: Text = "version",
    }

    pub Confidential(Node) {
        enabled: Flag = "enabled" => required(),
        resource_id: Text = "resourceId",
    }

    pub Storage(Node) {
        key: Text = "key",
        parameters: StringMap = "parameters",
        path: Text = "path",
    }

    pub ModelStorage(Storage) {
        schema_path: Text = "schemaPath",
    }

    pub LogStorage(Storage) {
        service_account_name: Text = "serviceAccountName",
    }

    pub StorageUri(Node) {
        mount_path: Text = "mountPath" => or(keys::MODEL_DIR),
        uri: Text = "uri" => required(),
    }

    pub Batcher(Node) {
        max_batch_size: Int64 = "maxBatchSize",
        max_latency: Int64 = "maxLatency",
        timeout: Int64 = "timeout",
    }

    pub LoggerSpec(Node) {
        batch_interval: Text = "batchInterval",
        batch_size: Int64 = "batchSize",
        marshaller_url: Text = "marshallerUrl",
        metadata_annotations: List<Text> = "metadataAnnotations",
        metadata_headers: List<Text> = "metadataHeaders",
        mode: Text = "mode" => one_of(&["all", "request", "response"]),
        storage: LogStorage = "storage",
        url: Text = "url",
    }

    pub Strategy(Node) as "DeploymentStrategy" {
        rolling_update: RollingUpdate = "rollingUpdate",
        r#type: Text = "type",
    }

    /// The limits of a rolling update. Each is a number of pods or a percentage.
    pub RollingUpdate(Node) {
        max_surge: Node = "maxSurge",
        max_unavailable: Node = "maxUnavailable",
    }

    pub InferenceStatus(ServingStatus) {
        cluster_serving_runtime_name: Text = "clusterServingRuntimeName",
        components: Map<ComponentStatus> = "components",
        deployment_mode: Text = "deploymentMode",
        model_status: ModelProgress = "modelStatus",
        serving_runtime_name: Text = "servingRuntimeName",
    }

    pub ComponentStatus(Node) {
        grpc_url: Text = "grpcUrl",
        latest_created_revision: Text = "latestCreatedRevision",
        latest_ready_revision: Text = "latestReadyRevision",
        latest_rolled_out_revision: Text = "latestRolledoutRevision",
        previous_rolled_out_revision: Text = "previousRolledoutRevision",
        rest_url: Text = "restUrl",
        url: Text = "url",
    }

    pub ModelProgress(Node) {
        copies: Node = "copies",
        last_failure_info: FailureInfo = "lastFailureInfo",
        states: ModelStates = "states",
        transition_status: Text = "transitionStatus",
    }

    pub FailureInfo(Node) {
        message: Text = "message",
        reason: Text = "reason",
        time: Text = "time",
    }

    pub ModelStates(Node) {
        active_model_state: Text = "activeModelState",
        target_model_state: Text = "targetModelState",
    }
}
