//! Every reason that usher itself gives in a condition or an event. `docs/reasons.md` is made from
//! this.

macro_rules! reasons {
    ($($(#[doc = $meaning:literal])+ $name:ident = $reason:literal,)*) => {
        $($(#[doc = $meaning])+ pub const $name: &str = $reason;)*

        /// Every reason that usher itself gives, paired with its meaning.
        pub const ALL: &[(&str, &str)] = &[$(($name, concat!($($meaning),+))),*];
    };
}

reasons! {
    /// Every canary has an available pod.
    ALL_CANARIES_READY = "AllCanariesReady",
    /// An LLMInferenceService names a ServiceAccount that does not exist.
    ACCOUNT_NOT_FOUND = "ServiceAccountNotFound",
    /// A child's kind is not served. The message names what to install.
    API_NOT_INSTALLED = "APINotInstalled",
    /// The annotation `serving.kserve.io/disable-auto-update` holds back an edit.
    AUTO_UPDATE_DISABLED = "AutoUpdateDisabled",
    /// A canary has no available pod, and so gets no traffic.
    CANARIES_NOT_READY = "CanariesNotReady",
    /// The API server refused to delete a child that is no longer wanted.
    CHILD_NOT_DELETED = "ChildNotDeleted",
    /// usher could not read something that it needs, or has not read it yet.
    CLUSTER_UNREADABLE = "ClusterUnreadable",
    /// An LLMInferenceService and its configs merge into something that is invalid, or a template
    /// in them fails.
    COMBINE_BASE_ERROR = "CombineBaseError",
    /// A preset, a config in `baseRefs`, or a scheduler's ConfigMap does not exist.
    CONFIG_NOT_FOUND = "ConfigNotFound",
    /// An LLMInferenceServiceConfig is being deleted, and waits for the services that use it.
    DELETION_BLOCKED = "DeletionBlocked",
    /// A deleted LLMInferenceService waits for its group to stop sending it requests.
    FINALIZATION_PENDING = "FinalizationPending",
    /// A Gateway in `router.gateway.refs` is not programmed.
    GATEWAYS_NOT_READY = "GatewaysNotReady",
    /// The config attaches models as image volumes, which this version of Kubernetes may lack.
    IMAGE_VOLUME_UNSUPPORTED = "ImageVolumeUnsupported",
    /// In `ConfigInUse`: some LLMInferenceService uses the config.
    IN_USE = "InUse",
    /// Some members of this LLMInferenceService's routing group serve other models or adapters, so
    /// it sends them no requests.
    MEMBER_DIVERGENCE = "MemberDivergence",
    /// Another LLMInferenceService on the Gateway had the name of its model first, and gets the
    /// requests that name it.
    MODEL_NAME_COLLISION = "ModelNameCollision",
    /// In `ConfigInUse`: no LLMInferenceService uses the config.
    NOT_IN_USE = "NotInUse",
    /// A Gateway, its class or listener, an HTTPRoute or an InferencePool that an
    /// LLMInferenceService names does not exist.
    REFS_INVALID = "RefsInvalid",
    /// No Gateway has accepted the InferencePool yet. None will without a route.
    WAITING_FOR_GATEWAY = "WaitingForGateway",
    /// A Secret, or a key in it, is missing or cannot be used.
    CREDENTIALS_UNAVAILABLE = "CredentialsUnavailable",
    /// The node ended a pod, for example for filling its disk.
    EVICTED = "Evicted",
    /// usher's role lacks the rule that the message names.
    FORBIDDEN = "Forbidden",
    /// Another object claimed one of this object's hosts or paths first, and gets those requests
    /// until it gives up the claim.
    HOST_SHARED = "HostShared",
    /// A TrainedModel's service does not exist.
    INFERENCE_SERVICE_NOT_FOUND = "InferenceServiceNotFound",
    /// A TrainedModel's service is not ready.
    INFERENCE_SERVICE_NOT_READY = "InferenceServiceNotReady",
    /// Only in events: something holds the object back, and `Ready` says what.
    INTERNAL_ERROR = "InternalError",
    /// The config or an annotation names a Gateway that does not exist.
    GATEWAY_NOT_FOUND = "GatewayNotFound",
    /// The config or an annotation names an IngressClass that does not exist. The service answers
    /// only inside the cluster.
    INGRESS_CLASS_NOT_FOUND = "IngressClassNotFound",
    /// An annotation has a value that cannot be used.
    INVALID_ANNOTATION = "InvalidAnnotation",
    /// A section of the config was never good, or names a ConfigMap that is missing.
    INVALID_CONFIG = "InvalidConfig",
    /// The nodes of a multi-node predictor would have too few GPUs for its parallel sizes.
    INVALID_GPU_ALLOCATION = "InvalidGPUAllocation",
    /// The config's domain or path template gives no usable address for this object.
    INVALID_HOST = "InvalidHost",
    /// No pod, or no model for ModelMesh, can be made of the spec.
    INVALID_PREDICTOR_SPEC = "InvalidPredictorSpec",
    /// In `TemplateHeld`: usher would make the object's pods differently, but leaves them as they
    /// are.
    MADE_BY_ANOTHER_VERSION = "MadeByAnotherVersion",
    /// A multi-node predictor's runtime has no `workerSpec`.
    INVALID_WORKER_SPEC_NOT_SET = "InvalidWorkerSpecNotSet",
    /// A TrainedModel's service has one model of its own, and loads no others.
    IS_NOT_MMS_PREDICTOR = "IsNotMMSPredictor",
    /// The TrainedModels of a service need more memory than its limit.
    MEMORY_RESOURCE_NOT_AVAILABLE = "MemoryResourceNotAvailable",
    /// The ConfigMap that lists a service's TrainedModels cannot be written.
    MODEL_LIST_NOT_WRITTEN = "ModelListNotWritten",
    /// The model's download or its server failed. The message passes on the error.
    MODEL_LOAD_FAILED = "ModelLoadFailed",
    /// The service waits for a ModelMesh controller, which this manager does not run.
    MODEL_MESH = "ModelMesh",
    /// An object that usher did not make has a child's name.
    NAME_TAKEN = "NameTaken",
    /// ModelMesh does not run in this namespace.
    NAMESPACE_NOT_SERVED = "NamespaceNotServed",
    /// No runtime fits the model's format and protocol.
    NO_SUPPORTING_RUNTIME = "NoSupportingRuntime",
    /// A child has not been created yet.
    NOT_CREATED = "NotCreated",
    /// Only from the commands and the metric: no manager has written the status of this generation.
    NOT_RECONCILED = "NotReconciled",
    /// Knative has not published a URL yet.
    NO_URL = "NoURL",
    /// A container was killed for using too much memory.
    OOM_KILLED = "OOMKilled",
    /// The Gateway has not accepted an HTTPRoute yet.
    PARENT_STATUS_NOT_AVAILABLE = "ParentStatusNotAvailable",
    /// ModelMesh has not taken the model yet.
    PENDING = "Pending",
    /// A label or an annotation asks for privacy, authentication or other protection that the
    /// object's route would not give, so the object gets no new route.
    PROTECTION_IGNORED = "ProtectionIgnored",
    /// An LLMInferenceService's route would take hosts or paths outside its namespace's own, and
    /// nobody who may create HTTPRoutes has asked for that.
    ROUTE_FORBIDDEN = "RouteForbidden",
    /// The API server refused a write, for example over a quota, or failed on it.
    RECONCILE_FAILED = "ReconcileFailed",
    /// The pods of the newest version are not ready yet, or its route has not been accepted yet.
    ROLLING_OUT = "RollingOut",
    /// The named runtime is disabled.
    RUNTIME_DISABLED = "RuntimeDisabled",
    /// The named runtime does not exist, or a runtime is too large to read.
    RUNTIME_NOT_RECOGNIZED = "RuntimeNotRecognized",
    /// In `modelStatus`: a pod cannot start or stay. In ModelMesh mode: there is no pod for the
    /// model, or the mesh cannot be asked.
    RUNTIME_UNHEALTHY = "RuntimeUnhealthy",
    /// KEDA, or an LLMInferenceService's autoscaler, cannot scale the pods. The message passes on
    /// the autoscaler's error.
    SCALER_FAILING = "ScalerFailing",
    /// The object would run in Knative mode, and Knative Serving is not installed.
    SERVERLESS_MODE_REJECTED = "ServerlessModeRejected",
    /// A graph names a service that does not exist.
    SERVICE_NOT_FOUND = "ServiceNotFound",
    /// A graph names a service that has no address it can use.
    SERVICE_NOT_READY = "ServiceNotReady",
    /// usher cannot follow ModelMesh just now, so the status may be old.
    STATUS_MAY_LAG = "StatusMayLag",
    /// The object has the annotation `serving.kserve.io/stop` set to `true`.
    STOPPED = "Stopped",
    /// Nothing can load the model's URI, or its storage settings contradict each other.
    STORAGE_UNAVAILABLE = "StorageUnavailable",
    /// The object, or one of its children, is being deleted.
    TERMINATING = "Terminating",
    /// The object is over one of usher's [limits](serve.md#one-object).
    TOO_LARGE = "TooLarge",
    /// A pod has no node.
    UNSCHEDULABLE = "Unschedulable",
    /// In an event: the object or its runtime has a field from a later KServe, which has no effect.
    UNKNOWN_FIELD = "UnknownField",
    /// Istio is not installed, so a service in Knative mode is reached at its component's URL.
    VIRTUAL_SERVICE_CRD_NOT_FOUND = "VirtualServiceCRDNotFound",
}
