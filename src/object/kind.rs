//! The kinds that usher reads or writes, and where the API serves them.

use super::{
    names,
    parent_kind::{self, ParentKind},
};
use serde_json::Value;
use std::fmt;

/// One version of an API group.
#[derive(Clone, Copy)]
struct Api {
    version: &'static str,
    /// What to install to have this API served, or `None` if every Kubernetes serves it.
    provider: Option<&'static str>,
}

const fn built_in(version: &'static str) -> Api {
    Api {
        version,
        provider: None,
    }
}

const fn custom(version: &'static str, provider: &'static str) -> Api {
    Api {
        version,
        provider: Some(provider),
    }
}

const ADMISSION: Api = built_in("admissionregistration.k8s.io/v1");
const APPS: Api = built_in("apps/v1");
const AUTHENTICATION: Api = built_in("authentication.k8s.io/v1");
const AUTHORIZATION: Api = built_in("authorization.k8s.io/v1");
const AUTOSCALING: Api = built_in("autoscaling/v2");
const CERT_MANAGER: Api = custom("cert-manager.io/v1", "cert-manager");
const COORDINATION: Api = built_in("coordination.k8s.io/v1");
const CORE: Api = built_in("v1");
const DEVICES: Api = custom("resource.k8s.io/v1", "Kubernetes 1.34 or later");
const EXTENSIONS: Api = built_in("apiextensions.k8s.io/v1");
const GATEWAY: Api = custom("gateway.networking.k8s.io/v1", "the Gateway API");
const INFERENCE: Api = custom("inference.networking.k8s.io/v1", INFERENCE_EXTENSION);
const INFERENCE_ALPHA: Api = custom(
    "inference.networking.x-k8s.io/v1alpha2",
    INFERENCE_EXTENSION,
);
const INFERENCE_EXTENSION: &str = "the Gateway API's inference extension";
const ISTIO: Api = custom("networking.istio.io/v1beta1", "Istio");
const KEDA: Api = custom("keda.sh/v1alpha1", "KEDA");
const KNATIVE: Api = custom("serving.knative.dev/v1", "Knative Serving");
const KSERVE: Api = custom("serving.kserve.io/v1alpha1", "its CRD");
const KSERVE_BETA: Api = custom("serving.kserve.io/v1beta1", "its CRD");
const KSERVE_LLM: Api = custom(
    "serving.kserve.io/v1alpha2",
    "KServe's LLMInferenceService CRDs",
);
const LEADER_WORKER: Api = custom("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet");
const LLM_D: Api = custom("llmd.ai/v1alpha1", "llm-d's workload variant autoscaler");
const NETWORKING: Api = built_in("networking.k8s.io/v1");
const OPENTELEMETRY: Api = custom("opentelemetry.io/v1beta1", "the OpenTelemetry operator");
const POLICY: Api = built_in("policy/v1");
const PROMETHEUS: Api = custom("monitoring.coreos.com/v1", "the Prometheus operator");
const RBAC: Api = built_in("rbac.authorization.k8s.io/v1");

struct Entry {
    api: Api,
    name: &'static str,
    plural: &'static str,
    is_namespaced: bool,
    parent: Option<&'static ParentKind>,
}

impl Api {
    const fn namespaced(self, name: &'static str, plural: &'static str) -> Entry {
        Entry {
            api: self,
            name,
            plural,
            is_namespaced: true,
            parent: None,
        }
    }

    const fn global(self, name: &'static str, plural: &'static str) -> Entry {
        Entry {
            is_namespaced: false,
            ..self.namespaced(name, plural)
        }
    }
}

impl Entry {
    const fn parent(self, parent: &'static ParentKind) -> Entry {
        Entry {
            parent: Some(parent),
            ..self
        }
    }
}

macro_rules! kinds {
    ($($variant:ident = $entry:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($variant),* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$variant),*];

            fn entry(self) -> &'static Entry {
                match self { $(Kind::$variant => &const { $entry }),* }
            }
        }
    };
}

kinds! {
    InferenceService = KSERVE_BETA
        .namespaced("InferenceService", "inferenceservices")
        .parent(&parent_kind::SERVICE),
    InferenceGraph =
        KSERVE.namespaced("InferenceGraph", "inferencegraphs").parent(&parent_kind::GRAPH),
    TrainedModel = KSERVE.namespaced("TrainedModel", "trainedmodels"),
    ServingRuntime = KSERVE.namespaced("ServingRuntime", "servingruntimes"),
    ClusterServingRuntime = KSERVE.global("ClusterServingRuntime", "clusterservingruntimes"),
    ClusterStorageContainer = KSERVE.global("ClusterStorageContainer", "clusterstoragecontainers"),
    LocalModelCache = KSERVE.global("LocalModelCache", "localmodelcaches"),
    LocalModelNamespaceCache =
        KSERVE.namespaced("LocalModelNamespaceCache", "localmodelnamespacecaches"),
    Predictor = KSERVE.namespaced("Predictor", "predictors"),
    Pvc = CORE.namespaced("PersistentVolumeClaim", "persistentvolumeclaims"),
    ConfigMap = CORE.namespaced("ConfigMap", "configmaps"),
    Endpoints = CORE.namespaced("Endpoints", "endpoints"),
    Event = CORE.namespaced("Event", "events"),
    Namespace = CORE.global("Namespace", "namespaces"),
    Pod = CORE.namespaced("Pod", "pods"),
    Secret = CORE.namespaced("Secret", "secrets"),
    Service = CORE.namespaced("Service", "services"),
    ServiceAccount = CORE.namespaced("ServiceAccount", "serviceaccounts"),
    Deployment = APPS.namespaced("Deployment", "deployments"),
    Hpa = AUTOSCALING.namespaced("HorizontalPodAutoscaler", "horizontalpodautoscalers"),
    Ingress = NETWORKING.namespaced("Ingress", "ingresses"),
    Lease = COORDINATION.namespaced("Lease", "leases"),
    HttpRoute = GATEWAY.namespaced("HTTPRoute", "httproutes"),
    KnativeService = KNATIVE.namespaced("Service", "services"),
    VirtualService = ISTIO.namespaced("VirtualService", "virtualservices"),
    ScaledObject = KEDA.namespaced("ScaledObject", "scaledobjects"),
    Collector = OPENTELEMETRY.namespaced("OpenTelemetryCollector", "opentelemetrycollectors"),
    Crd = EXTENSIONS.global("CustomResourceDefinition", "customresourcedefinitions"),
    ClusterRole = RBAC.global("ClusterRole", "clusterroles"),
    ClusterRoleBinding = RBAC.global("ClusterRoleBinding", "clusterrolebindings"),
    Role = RBAC.namespaced("Role", "roles"),
    RoleBinding = RBAC.namespaced("RoleBinding", "rolebindings"),
    AccessReview = AUTHORIZATION.global("SubjectAccessReview", "subjectaccessreviews"),
    MutatingWebhookConfiguration =
        ADMISSION.global("MutatingWebhookConfiguration", "mutatingwebhookconfigurations"),
    ValidatingWebhookConfiguration =
        ADMISSION.global("ValidatingWebhookConfiguration", "validatingwebhookconfigurations"),
    DisruptionBudget = POLICY.namespaced("PodDisruptionBudget", "poddisruptionbudgets"),
    NetworkPolicy = NETWORKING.namespaced("NetworkPolicy", "networkpolicies"),
    Certificate = CERT_MANAGER.namespaced("Certificate", "certificates"),
    Issuer = CERT_MANAGER.namespaced("Issuer", "issuers"),
    ServiceMonitor = PROMETHEUS.namespaced("ServiceMonitor", "servicemonitors"),
    PrometheusRule = PROMETHEUS.namespaced("PrometheusRule", "prometheusrules"),
    IngressClass = NETWORKING.global("IngressClass", "ingressclasses"),
    Gateway = GATEWAY.namespaced("Gateway", "gateways"),
    OwnAccessReview = AUTHORIZATION.global("SelfSubjectAccessReview", "selfsubjectaccessreviews"),
    TokenReview = AUTHENTICATION.global("TokenReview", "tokenreviews"),
    LlmService = KSERVE_LLM
        .namespaced("LLMInferenceService", "llminferenceservices")
        .parent(&parent_kind::LLM),
    LlmConfig = KSERVE_LLM.namespaced("LLMInferenceServiceConfig", "llminferenceserviceconfigs"),
    LeaderWorkerSet = LEADER_WORKER.namespaced("LeaderWorkerSet", "leaderworkersets"),
    InferencePool = INFERENCE.namespaced("InferencePool", "inferencepools"),
    AlphaInferencePool = INFERENCE_ALPHA.namespaced("InferencePool", "inferencepools"),
    VariantAutoscaling = LLM_D.namespaced("VariantAutoscaling", "variantautoscalings"),
    DeviceClaimTemplate = DEVICES.namespaced("ResourceClaimTemplate", "resourceclaimtemplates"),
    GatewayClass = GATEWAY.global("GatewayClass", "gatewayclasses"),
}

impl Kind {
    /// The kinds that InferenceServices and InferenceGraphs own and prune.
    pub const CHILDREN: &[Kind] = &[
        Kind::Service,
        Kind::Deployment,
        Kind::Hpa,
        Kind::Ingress,
        Kind::HttpRoute,
        Kind::KnativeService,
        Kind::VirtualService,
        Kind::ScaledObject,
        Kind::Collector,
        Kind::DisruptionBudget,
    ];

    /// The kinds that a route names to receive traffic from outside the cluster: an Ingress names
    /// an IngressClass, and an HTTPRoute names Gateways.
    pub(crate) const ENTRANCES: [Kind; 2] = [Kind::IngressClass, Kind::Gateway];

    /// The kinds that ModelMesh mode keeps in a namespace, and prunes.
    pub const MESH_CHILDREN: &[Kind] = &[
        Kind::Service,
        Kind::Deployment,
        Kind::Hpa,
        Kind::ServiceMonitor,
    ];

    /// Returns the kind of an object, or of an owner reference.
    pub fn of(object: &Value) -> Option<Kind> {
        let name = object["kind"].as_str()?;
        let version = object["apiVersion"].as_str()?;
        let mut all = Kind::ALL.iter().copied();
        all.find(|kind| kind.name() == name && kind.api_versions().any(|it| it == version))
    }

    pub fn api_version(self) -> &'static str {
        self.entry().api.version
    }

    /// Returns the API version that usher asks for, then any older one that users may still write.
    pub(crate) fn api_versions(self) -> impl Iterator<Item = &'static str> {
        let older = self.is_of_llm().then_some(KSERVE.version);
        [self.api_version()].into_iter().chain(older)
    }

    pub(crate) fn is_of_llm(self) -> bool {
        matches!(self, Kind::LlmService | Kind::LlmConfig)
    }

    /// Returns the name that objects of this kind have in their `kind` field.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    pub fn plural(self) -> &'static str {
        self.entry().plural
    }

    pub fn is_namespaced(self) -> bool {
        self.entry().is_namespaced
    }

    pub fn group(self) -> &'static str {
        self.api_version()
            .split_once('/')
            .map_or("", |(group, _)| group)
    }

    pub fn version(self) -> &'static str {
        self.api_version()
            .split_once('/')
            .map_or(self.api_version(), |(_, version)| version)
    }

    /// Returns the resource's name as kubectl and roles spell it, such as `deployments.apps`.
    pub fn resource(self) -> String {
        match self.group() {
            "" => self.plural().to_owned(),
            group => format!("{}.{group}", self.plural()),
        }
    }

    /// Whether a cluster may lack the kind, so that it may come and go. Most such kinds are CRDs.
    pub fn is_custom(self) -> bool {
        self.entry().api.provider.is_some()
    }

    /// Returns what to install to have this kind served, worded for a message.
    pub fn provider(self) -> &'static str {
        self.entry().api.provider.unwrap_or("its CRD")
    }

    /// Returns the [`ParentKind`] that describes this kind, or `None` if the kind owns no children.
    pub(crate) fn as_parent(self) -> Option<&'static ParentKind> {
        self.entry().parent
    }

    /// Returns the key of the label in which a parent of this kind puts its name on its children.
    pub(crate) fn parent_label(self) -> Option<&'static str> {
        Some(self.as_parent()?.label)
    }

    /// Returns the label selector that matches the children of all parents of this kind.
    pub(crate) fn child_selector(self) -> Option<&'static str> {
        Some(self.as_parent()?.selector)
    }

    /// Returns the name of the parent of this kind that a child's labels point to.
    pub(crate) fn parent_in(self, labels: &Value) -> Option<&str> {
        let name = labels[self.parent_label()?].as_str()?;
        names::selects(self.child_selector()?, labels).then_some(name)
    }
}

impl ParentKind {
    /// Returns the `ParentKind` for an object's kind, or for the kind that an owner reference
    /// names.
    pub fn of(object: &Value) -> Option<&'static ParentKind> {
        Kind::of(object)?.as_parent()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Kind::KnativeService {
            "Knative Service"
        } else {
            self.name()
        })
    }
}
