//! A serving runtime, a storage container and a cache of models.

use super::{
    container::{NamedContainer, Variable},
    declare::views,
    leaves::{Flag, Int32, Int64, List, StringMap, Text},
    meta::{Metadata, Object},
    node::Node,
    pod::{PodClaim, PullSecret, Scheduling, Volume},
    service::ModelFormat,
};

views! {
    /// A ServingRuntime or a ClusterServingRuntime.
    pub ServingRuntime(Object) {
        spec: RuntimeSpec = "spec",
    }

    pub RuntimePod(Scheduling) {
        annotations: StringMap = "annotations",
        containers: List<NamedContainer> = "containers" => required(),
        host_ipc: Flag = "hostIPC",
        image_pull_secrets: List<PullSecret> = "imagePullSecrets",
        labels: StringMap = "labels",
        /// The pod's resource claims, which runtimes have from KServe v0.21 on.
        resource_claims: List<PodClaim> = "resourceClaims",
        scheduler_name: Text = "schedulerName",
        volumes: List<Volume> = "volumes",
    }

    pub RuntimeSpec(RuntimePod) {
        built_in_adapter: Adapter = "builtInAdapter",
        disabled: Flag = "disabled",
        grpc_data_endpoint: Text = "grpcDataEndpoint",
        grpc_endpoint: Text = "grpcEndpoint",
        http_data_endpoint: Text = "httpDataEndpoint",
        multi_model: Flag = "multiModel",
        protocol_versions: List<Text> = "protocolVersions",
        replicas: Int64 = "replicas",
        storage_helper: StorageHelper = "storageHelper",
        supported_model_formats: List<SupportedFormat> = "supportedModelFormats",
        worker_spec: RuntimeWorkers = "workerSpec",
    }

    pub RuntimeWorkers(RuntimePod) {
        pipeline_parallel_size: Int64 = "pipelineParallelSize",
        tensor_parallel_size: Int64 = "tensorParallelSize",
    }

    pub SupportedFormat(ModelFormat) {
        auto_select: Flag = "autoSelect",
        priority: Int32 = "priority" => between(1, i32::MAX),
    }

    pub Adapter(Node) {
        env: List<Variable> = "env",
        mem_buffer_bytes: Int64 = "memBufferBytes",
        model_loading_timeout_millis: Int64 = "modelLoadingTimeoutMillis",
        runtime_management_port: Int64 = "runtimeManagementPort",
        server_type: Text = "serverType",
    }

    pub StorageHelper(Node) {
        disabled: Flag = "disabled",
    }

    pub ClusterStorageContainer(Object) {
        disabled: Flag = "disabled",
        spec: StorageContainerSpec = "spec",
    }

    pub StorageContainerSpec(Node) {
        container: NamedContainer = "container" => required(),
        supported_uri_formats: List<UriRule> = "supportedUriFormats" => required(),
        supports_multi_model_download: Flag = "supportsMultiModelDownload" => or(false),
        workload_type: Text = "workloadType" => or("initContainer"),
    }

    pub UriRule(Node) {
        prefix: Text = "prefix",
        regex: Text = "regex",
    }

    pub LocalCacheObject(Object) {
        spec: LocalCacheSpec = "spec",
        status: LocalCacheStatus = "status",
    }

    pub LocalCacheStatus(Node) {
        inference_services: List<Metadata> = "inferenceServices",
    }

    pub LocalCacheSpec(Node) {
        node_groups: List<Text> = "nodeGroups",
        source_model_uri: Text = "sourceModelUri",
    }
}

impl<'a> RuntimeSpec<'a> {
    /// Returns the model formats for which the runtime may be selected without being named.
    pub fn offered(self) -> impl Iterator<Item = SupportedFormat<'a>> + Clone {
        self.supported_model_formats()
            .iter()
            .filter(|format| format.auto_select().is_on())
    }
}
