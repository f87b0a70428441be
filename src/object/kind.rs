//! The kinds that usher reads or writes, and where the API serves them.

use serde_json::Value;
use std::fmt;

macro_rules! kinds {
    ($($variant:ident: $api_version:literal $kind:literal $plural:literal $namespaced:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($variant),* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$variant),*];

            pub fn api_version(self) -> &'static str {
                match self { $(Kind::$variant => $api_version),* }
            }

            /// The `kind` field of such an object.
            pub fn name(self) -> &'static str {
                match self { $(Kind::$variant => $kind),* }
            }

            pub fn plural(self) -> &'static str {
                match self { $(Kind::$variant => $plural),* }
            }

            pub fn is_namespaced(self) -> bool {
                match self { $(Kind::$variant => $namespaced),* }
            }
        }
    };
}

kinds! {
    InferenceService: "serving.kserve.io/v1beta1" "InferenceService" "inferenceservices" true,
    InferenceGraph: "serving.kserve.io/v1alpha1" "InferenceGraph" "inferencegraphs" true,
    TrainedModel: "serving.kserve.io/v1alpha1" "TrainedModel" "trainedmodels" true,
    ServingRuntime: "serving.kserve.io/v1alpha1" "ServingRuntime" "servingruntimes" true,
    ClusterServingRuntime: "serving.kserve.io/v1alpha1" "ClusterServingRuntime" "clusterservingruntimes" false,
    ClusterStorageContainer: "serving.kserve.io/v1alpha1" "ClusterStorageContainer" "clusterstoragecontainers" false,
    LocalModelCache: "serving.kserve.io/v1alpha1" "LocalModelCache" "localmodelcaches" false,
    LocalModelNamespaceCache: "serving.kserve.io/v1alpha1" "LocalModelNamespaceCache" "localmodelnamespacecaches" true,
    Predictor: "serving.kserve.io/v1alpha1" "Predictor" "predictors" true,
    Claim: "v1" "PersistentVolumeClaim" "persistentvolumeclaims" true,
    ConfigMap: "v1" "ConfigMap" "configmaps" true,
    Endpoints: "v1" "Endpoints" "endpoints" true,
    Event: "v1" "Event" "events" true,
    Namespace: "v1" "Namespace" "namespaces" false,
    Pod: "v1" "Pod" "pods" true,
    Secret: "v1" "Secret" "secrets" true,
    Service: "v1" "Service" "services" true,
    ServiceAccount: "v1" "ServiceAccount" "serviceaccounts" true,
    Deployment: "apps/v1" "Deployment" "deployments" true,
    Autoscaler: "autoscaling/v2" "HorizontalPodAutoscaler" "horizontalpodautoscalers" true,
    Ingress: "networking.k8s.io/v1" "Ingress" "ingresses" true,
    Lease: "coordination.k8s.io/v1" "Lease" "leases" true,
    HttpRoute: "gateway.networking.k8s.io/v1" "HTTPRoute" "httproutes" true,
    KnativeService: "serving.knative.dev/v1" "Service" "services" true,
    VirtualService: "networking.istio.io/v1beta1" "VirtualService" "virtualservices" true,
    ScaledObject: "keda.sh/v1alpha1" "ScaledObject" "scaledobjects" true,
    Collector: "opentelemetry.io/v1beta1" "OpenTelemetryCollector" "opentelemetrycollectors" true,
    Definition: "apiextensions.k8s.io/v1" "CustomResourceDefinition" "customresourcedefinitions" false,
    ClusterRole: "rbac.authorization.k8s.io/v1" "ClusterRole" "clusterroles" false,
    ClusterRoleBinding: "rbac.authorization.k8s.io/v1" "ClusterRoleBinding" "clusterrolebindings" false,
    Role: "rbac.authorization.k8s.io/v1" "Role" "roles" true,
    RoleBinding: "rbac.authorization.k8s.io/v1" "RoleBinding" "rolebindings" true,
    AccessReview: "authorization.k8s.io/v1" "SubjectAccessReview" "subjectaccessreviews" false,
    MutatingHooks: "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "mutatingwebhookconfigurations" false,
    ValidatingHooks: "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "validatingwebhookconfigurations" false,
    DisruptionBudget: "policy/v1" "PodDisruptionBudget" "poddisruptionbudgets" true,
    NetworkPolicy: "networking.k8s.io/v1" "NetworkPolicy" "networkpolicies" true,
    Certificate: "cert-manager.io/v1" "Certificate" "certificates" true,
    Issuer: "cert-manager.io/v1" "Issuer" "issuers" true,
    ServiceMonitor: "monitoring.coreos.com/v1" "ServiceMonitor" "servicemonitors" true,
    AlertRules: "monitoring.coreos.com/v1" "PrometheusRule" "prometheusrules" true,
}

impl Kind {
    /// The kinds that usher has a CRD and a schema for. The last is ModelMesh's.
    pub const DEFINED: [Kind; 7] = [
        Kind::InferenceService,
        Kind::InferenceGraph,
        Kind::TrainedModel,
        Kind::ServingRuntime,
        Kind::ClusterServingRuntime,
        Kind::ClusterStorageContainer,
        Kind::Predictor,
    ];

    /// What the reconcilers own and prune.
    pub const CHILDREN: &[Kind] = &[
        Kind::Service,
        Kind::Deployment,
        Kind::Autoscaler,
        Kind::Ingress,
        Kind::HttpRoute,
        Kind::KnativeService,
        Kind::VirtualService,
        Kind::ScaledObject,
        Kind::Collector,
    ];

    /// What ModelMesh mode keeps in a namespace, and prunes.
    pub const MESH_CHILDREN: &[Kind] = &[
        Kind::Service,
        Kind::Deployment,
        Kind::Autoscaler,
        Kind::ServiceMonitor,
    ];

    /// The kind of an object, or of an owner reference.
    pub fn of(object: &Value) -> Option<Kind> {
        Kind::ALL.iter().copied().find(|kind| {
            object["kind"] == kind.name() && object["apiVersion"] == kind.api_version()
        })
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

    /// `deployments.apps`, as kubectl and roles spell it.
    pub fn resource(self) -> String {
        match self.group() {
            "" => self.plural().to_owned(),
            group => format!("{}.{group}", self.plural()),
        }
    }

    /// Whether a CRD provides the kind, so that it may come and go.
    pub fn is_custom(self) -> bool {
        self.group() == Kind::HttpRoute.group()
            || (self.group().contains('.') && !self.group().ends_with(".k8s.io"))
    }

    /// What to install to have this kind served.
    pub fn provider(self) -> &'static str {
        match self {
            Kind::HttpRoute => "the Gateway API",
            Kind::KnativeService => "Knative Serving",
            Kind::VirtualService => "Istio",
            Kind::ScaledObject => "KEDA",
            Kind::Collector => "the OpenTelemetry operator",
            Kind::Certificate | Kind::Issuer => "cert-manager",
            Kind::ServiceMonitor | Kind::AlertRules => "the Prometheus operator",
            _ => "its CRD",
        }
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
