//! The views of LLMInferenceService and LLMInferenceServiceConfig, as of KServe v0.20.0. Both kinds
//! have the same spec.

use crate::object::view::{
    Amount, Flag, GatewayStatus, HttpRouteSpec, Int32, List, Node, Object, Pod, PodSpec, Reference,
    RouteTarget, Status, StringMap, Text, views,
};

views! {
    pub Llm(Object) {
        spec: Spec = "spec",
        status: LlmStatus = "status" => unchecked(),
    }

    /// One stage of serving: the main one, which decodes, or the one that prefills.
    pub StageSpec(Node) {
        annotations: StringMap = "annotations",
        cache: Cache = "kvCacheOffloading",
        labels: StringMap = "labels",
        parallelism: Parallelism = "parallelism",
        replicas: Int32 = "replicas",
        scaling: Scaling = "scaling",
        template: PodSpec = "template",
        worker: PodSpec = "worker",
    }

    pub Spec(StageSpec) {
        base_refs: List<Reference> = "baseRefs",
        model: Model = "model",
        prefill: StageSpec = "prefill",
        router: Router = "router",
        storage_initializer: Switch = "storageInitializer",
        tracing: Tracing = "tracing",
    }

    pub Switch(Node) {
        enabled: Flag = "enabled",
    }

    /// A model, or one of its LoRA adapters.
    pub Weights(Node) {
        confidential: Confidential = "confidential",
        /// The model's criticality, which only v1alpha1 has.
        criticality: Text = "criticality" => one_of(&["Critical", "Standard", "Sheddable"]),
        name: Text = "name",
        uri: Text = "uri",
    }

    pub Model(Weights) {
        lora: Lora = "lora",
    }

    pub Confidential(Switch) {
        resource_id: Text = "resourceId",
    }

    pub Lora(Node) {
        adapters: List<Weights> = "adapters",
        max_adapters: Int32 = "maxAdapters",
        max_cpu_adapters: Int32 = "maxCpuAdapters",
        max_rank: Int32 = "maxRank",
    }

    pub Parallelism(Node) {
        data: Int32 = "data",
        data_local: Int32 = "dataLocal",
        data_rpc_port: Int32 = "dataRPCPort" => between(1, 65_535),
        expert: Flag = "expert",
        pipeline: Int32 = "pipeline",
        tensor: Int32 = "tensor" => between(1, i32::MAX),
    }

    pub Cache(Node) {
        cpu: Amount = "cpu" => required(),
        eviction_policy: Text = "evictionPolicy" => one_of(&["lru", "arc"]) => or("lru"),
        secondary: List<Tier> = "secondary",
    }

    pub Tier(Node) {
        file_system: FileSystem = "fileSystem",
    }

    pub FileSystem(Node) {
        empty_dir: Scratch = "emptyDir",
        pvc: TierClaim = "pvc",
    }

    pub Scratch(Node) {
        size: Amount = "size" => required(),
    }

    pub TierClaim(Node) {
        existing: ExistingClaim = "ref",
        spec: Node = "spec",
    }

    pub ExistingClaim(Reference) {
        path: Text = "path",
    }

    pub Scaling(Node) {
        max_replicas: Int32 = "maxReplicas" => between(1, i32::MAX) => required(),
        min_replicas: Int32 = "minReplicas" => between(1, i32::MAX) => or(1),
        wva: Variant = "wva",
    }

    pub Variant(Node) {
        hpa: Hpa = "hpa",
        keda: Keda = "keda",
        variant_cost: Text = "variantCost" => or("10.0"),
    }

    pub Hpa(Node) {
        behavior: Node = "behavior",
    }

    pub Keda(Node) {
        advanced: KedaAdvanced = "advanced",
        cooldown_period: Int32 = "cooldownPeriod",
        fallback: Node = "fallback",
        idle_replica_count: Int32 = "idleReplicaCount",
        initial_cooldown_period: Int32 = "initialCooldownPeriod",
        polling_interval: Int32 = "pollingInterval",
    }

    pub KedaAdvanced(Node) {
        hpa: NamedHpa = "horizontalPodAutoscalerConfig",
        restore: Flag = "restoreToOriginalReplicaCount",
        scaling_modifiers: StringMap = "scalingModifiers",
    }

    pub NamedHpa(Hpa) {
        name: Text = "name",
    }

    pub Tracing(Node) {
        exporter: Text = "exporter",
        exporter_endpoint: Text = "exporterEndpoint",
        sampler: Text = "sampler",
        sampler_arg: Text = "samplerArg",
    }

    pub Router(Node) {
        gateway: Entrances = "gateway",
        ingress: Entrances = "ingress",
        route: Route = "route",
        scheduler: Scheduler = "scheduler",
    }

    pub Entrances(Node) {
        refs: List<RouteTarget> = "refs",
    }

    pub Route(Node) {
        group: Text = "group",
        http: Http = "http",
        weight: Int32 = "weight" => between(0, 1_000_000),
    }

    pub Http(Node) {
        refs: List<Reference> = "refs",
        spec: HttpRouteSpec = "spec" => unchecked(),
    }

    pub Scheduler(Node) {
        annotations: StringMap = "annotations",
        config: SchedulerConfig = "config",
        labels: StringMap = "labels",
        pool: Pool = "pool",
        replicas: Int32 = "replicas",
        template: PodSpec = "template",
    }

    pub SchedulerConfig(Node) {
        inline: Plugins = "inline" => unchecked(),
        map: MapKey = "ref",
    }

    pub MapKey(Reference) {
        key: Text = "key",
        optional: Flag = "optional",
    }

    /// The scheduler's own config, an EndpointPickerConfig.
    pub Plugins(Node) {
        kind: Text = "kind",
        plugins: List<Plugin> = "plugins",
    }

    pub Plugin(Node) {
        parameters: PluginParameters = "parameters",
        r#type: Text = "type",
    }

    pub PluginParameters(Node) {
        block_size: Node = "blockSize",
        decider_plugin_name: Text = "deciderPluginName",
        deciders: Node = "deciders",
        threshold: Node = "threshold",
    }

    pub Pool(Node) {
        existing: Reference = "ref",
        spec: PoolSpec = "spec" => unchecked(),
    }

    pub PoolSpec(Node) {
        app_protocol: Text = "appProtocol",
        picker: Picker = "endpointPickerRef",
        selector: PoolSelector = "selector",
        target_ports: List<Port> = "targetPorts",
    }

    /// An InferencePool's spec as a v1alpha1 service has it, and as the pool's alpha API group
    /// does.
    pub AlphaPoolSpec(Node) {
        picker: Picker = "extensionRef",
        selector: StringMap = "selector",
        target_port: Int32 = "targetPortNumber",
    }

    pub PoolSelector(Node) {
        match_labels: StringMap = "matchLabels",
    }

    pub Picker(Reference) {
        alpha_port: Int32 = "portNumber",
        kind: Text = "kind",
        port: Port = "port",
    }

    pub Port(Node) {
        number: Int32 = "number",
    }

    pub LlmStatus(Status) {
        addresses: List<LlmAddress> = "addresses",
        applied_configs: List<RouteTarget> = "appliedConfigs",
        /// The services that use a config. Only a config's status has this field.
        referenced_by: List<RouteTarget> = "referencedBy",
        router: RouterStatus = "router",
        workloads: Workloads = "workloads",
    }

    pub LlmAddress(Node) {
        models: List<Reference> = "models",
    }

    pub RouterStatus(Node) {
        scheduler: SchedulerStatus = "scheduler",
    }

    pub SchedulerStatus(Node) {
        pool: RouteTarget = "inferencePool",
    }

    pub Workloads(Node) {
        prefill: Replicas = "prefill",
        primary: Replicas = "primary",
        scheduler: Replicas = "scheduler",
    }

    pub Replicas(Status) {
        name: Text = "name",
        ready: Int32 = "readyReplicas",
    }

    pub LeaderWorkerSet(Object) {
        spec: GroupSpec = "spec",
        status: Replicas = "status",
    }

    pub GroupSpec(Node) {
        templates: GroupTemplates = "leaderWorkerTemplate",
    }

    pub GroupTemplates(Node) {
        leader: Pod = "leaderTemplate",
        worker: Pod = "workerTemplate",
    }

    pub InferencePool(Object) {
        spec: PoolSpec = "spec",
        status: PoolStatus = "status",
    }

    pub PoolStatus(Node) {
        alpha_parents: List<GatewayStatus> = "parent",
        parents: List<GatewayStatus> = "parents",
    }

    pub Gateway(Object) {
        spec: GatewaySpec = "spec",
        status: GatewayAddresses = "status",
    }

    pub GatewaySpec(Node) {
        class: Text = "gatewayClassName",
        listeners: List<Listener> = "listeners",
    }

    pub Listener(Reference) {
        allowed_routes: AllowedRoutes = "allowedRoutes",
        hostname: Text = "hostname",
        port: Int32 = "port",
        protocol: Text = "protocol",
    }

    pub AllowedRoutes(Node) {
        namespaces: RouteNamespaces = "namespaces",
    }

    pub RouteNamespaces(Node) {
        from: Text = "from",
    }

    pub GatewayAddresses(Status) {
        addresses: List<GatewayAddress> = "addresses",
    }

    pub GatewayAddress(Node) {
        value: Text = "value",
    }
}

impl<'a> Llm<'a> {
    pub fn is_v1alpha1(self) -> bool {
        self.api_version().text().ends_with("/v1alpha1")
    }

    pub fn is_stopped(self) -> bool {
        crate::object::is_stopped(self.annotations().json())
    }

    /// Returns the routing group that the service's own spec names, whatever its configs say.
    pub fn group(self) -> Option<&'a str> {
        self.spec().router().route().group().get()
    }
}

impl<'a> Spec<'a> {
    /// Returns the main stage, and then the prefill stage if there is one.
    pub fn stages(self) -> impl Iterator<Item = StageSpec<'a>> {
        [*self].into_iter().chain(self.prefill().if_set())
    }

    pub fn scheduler(self) -> Scheduler<'a> {
        self.router().scheduler()
    }

    pub fn downloads(self) -> bool {
        !self.storage_initializer().enabled().is_off()
    }
}

impl<'a> Model<'a> {
    /// Returns the model's name, and then its adapters' names. If the model has no name, `service`
    /// is used as its name.
    pub fn names(self, service: &'a str) -> impl Iterator<Item = &'a str> {
        let adapters = self.lora().adapters().iter();
        let own = self.name().get().unwrap_or(service);
        [own]
            .into_iter()
            .chain(adapters.filter_map(|it| it.name().get()))
    }

    pub fn adapters_by_name(self) -> Vec<Weights<'a>> {
        let mut all = Vec::from_iter(self.lora().adapters());
        all.sort_by_key(|adapter| adapter.name().text());
        all
    }
}

impl Parallelism<'_> {
    pub fn is_of_data(self) -> bool {
        self.data().get().max(self.data_local().get()) > Some(0)
    }

    pub fn is_of_pipeline(self) -> bool {
        self.pipeline().get() > Some(0)
    }

    /// Returns how many pods one LeaderWorkerSet group has, or `None` with neither data nor
    /// pipeline parallelism.
    pub fn size(self) -> Option<i64> {
        let at_least_one = |count: Int32<'_>| count.get().unwrap_or(1).max(1);
        if self.is_of_data() {
            return Some((at_least_one(self.data()) / at_least_one(self.data_local())).max(1));
        }
        if self.is_of_pipeline() {
            self.pipeline().get()
        } else {
            None
        }
    }
}

impl<'a> Scheduler<'a> {
    /// Returns the name in `pool.ref`: an InferencePool that someone else runs, with its scheduler.
    pub fn foreign_pool(self) -> Option<&'a str> {
        self.pool().existing().name().filled()
    }

    /// Whether the service runs a scheduler of its own.
    pub fn is_own(self) -> bool {
        self.template().is_set() && self.foreign_pool().is_none()
    }
}

impl Plugins<'_> {
    pub fn has(self, r#type: &str) -> bool {
        self.plugins().iter().any(|it| it.r#type() == r#type)
    }
}
