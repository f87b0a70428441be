//! One row for each kind of child: what it is for, what is compared, and when it is ready.

use super::{
    conditions::Verdict,
    drift::defaults::{self, Leftover},
    new_child::ChildId,
    readiness, references,
};
use crate::{
    json::Json,
    object::{
        Kind, ParentKind, keys,
        view::{Deployment, Object},
    },
};
use serde_json::Value;

/// The job that a kind of child does for its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The child runs pods, which a new template restarts.
    Workload,
    /// The child gives a workload's pods an address.
    Address,
    Scaler,
    /// The child gathers the metrics that an autoscaler scales on.
    ScalerInput,
    /// The child limits the evictions of a workload's pods.
    Budget,
    Route,
    Other,
}

/// The row of one kind of child: what it is for, what is compared, and when it is ready.
pub struct ChildKind {
    pub kind: Kind,
    pub purpose: Purpose,
    /// The top-level fields, besides `metadata`, that usher keeps as the plan wants them.
    pub body: &'static [&'static str],
    /// The field of a workload's spec that its pods are made from.
    pub template: &'static str,
    /// Returns the part of a child that the API server lets nobody change. To change that part, a
    /// new child must replace the old one.
    pub fixed: fn(&Value) -> &Value,
    /// Whether every child of this kind carries its parent's label, so that a watch can select by
    /// it.
    pub is_labelled: bool,
    /// The type of the condition that a parent's status has if the parent has a child of this kind.
    /// It is set only for kinds that KServe's RBAC role does not cover, since usher watches such a
    /// kind only once a parent uses it.
    pub used_by: Option<&'static str>,
    /// Whether a live field is a default, which would come back if it were removed.
    pub is_default: fn(Leftover<'_>) -> bool,
    /// The kind of the siblings that a child acts on, and the function that reads their names.
    names: Option<(Kind, Names)>,
    pub readiness: Option<Readiness>,
    /// Returns the key and the value of the label that a workload's pods have.
    pub pod_label: Option<PodLabel>,
}

/// A function that says whether a child is ready, given its name and the live child if it exists.
type Readiness = fn(&str, Option<&Value>) -> Verdict;
type PodLabel = fn(&Value) -> (&str, &str);
type Names = fn(&Value) -> Vec<&str>;

const fn plain(kind: Kind, purpose: Purpose) -> ChildKind {
    ChildKind {
        kind,
        purpose,
        body: &["spec"],
        template: "template",
        fixed: |_| &Value::Null,
        is_labelled: false,
        used_by: None,
        is_default: defaults::none,
        names: None,
        readiness: None,
        pod_label: None,
    }
}

pub const BUDGET_READY: &str = "DisruptionBudgetReady";

pub const CHILD_KINDS: &[ChildKind] = &[
    ChildKind {
        is_default: defaults::of_service,
        names: Some((Kind::Deployment, references::selected)),
        ..plain(Kind::Service, Purpose::Address)
    },
    ChildKind {
        is_labelled: true,
        fixed: changing_selector,
        is_default: defaults::of_deployment,
        readiness: Some(readiness::deployment),
        pod_label: Some(label_of_deployment),
        ..plain(Kind::Deployment, Purpose::Workload)
    },
    ChildKind {
        is_labelled: true,
        is_default: defaults::of_autoscaler,
        names: Some((Kind::Deployment, references::scaled)),
        ..plain(Kind::Hpa, Purpose::Scaler)
    },
    ChildKind {
        names: Some((Kind::Service, references::behind_ingress)),
        ..plain(Kind::Ingress, Purpose::Route)
    },
    ChildKind {
        names: Some((Kind::Service, references::behind_http_route)),
        is_default: defaults::of_http_route,
        readiness: Some(readiness::http_route),
        ..plain(Kind::HttpRoute, Purpose::Route)
    },
    // A Knative Service's defaults depend on the whole pod, and are in `drift::knative`.
    ChildKind {
        readiness: Some(|name, live| readiness::knative(name, live, "Ready")),
        pod_label: Some(|live| (keys::KNATIVE_SERVICE, live.name())),
        ..plain(Kind::KnativeService, Purpose::Workload)
    },
    ChildKind {
        names: Some((Kind::KnativeService, references::behind_virtual_service)),
        ..plain(Kind::VirtualService, Purpose::Route)
    },
    ChildKind {
        is_labelled: true,
        names: Some((Kind::Deployment, references::scaled)),
        ..plain(Kind::ScaledObject, Purpose::Scaler)
    },
    ChildKind {
        is_default: defaults::of_collector,
        ..plain(Kind::Collector, Purpose::ScalerInput)
    },
    ChildKind {
        is_labelled: true,
        used_by: Some(BUDGET_READY),
        ..plain(Kind::DisruptionBudget, Purpose::Budget)
    },
    plain(Kind::ServiceMonitor, Purpose::Other),
    ChildKind {
        body: &["data", "binaryData"],
        ..plain(Kind::ConfigMap, Purpose::Other)
    },
    ChildKind {
        template: "leaderWorkerTemplate",
        is_labelled: true,
        is_default: defaults::of_leader_worker_set,
        readiness: Some(readiness::leader_worker_set),
        pod_label: Some(|live| ("leaderworkerset.sigs.k8s.io/name", live.name())),
        ..plain(Kind::LeaderWorkerSet, Purpose::Workload)
    },
    ChildKind {
        is_default: defaults::of_pool,
        ..plain(Kind::InferencePool, Purpose::Address)
    },
    ChildKind {
        is_labelled: true,
        is_default: defaults::of_pool,
        ..plain(Kind::AlphaInferencePool, Purpose::Address)
    },
    ChildKind {
        is_labelled: true,
        is_default: |field| field.key == "variantCost" && field.value == "10.0",
        names: Some((Kind::Deployment, references::scaled)),
        ..plain(Kind::VariantAutoscaling, Purpose::Scaler)
    },
    ChildKind {
        fixed: |child| Object::of(child).any_spec().json(),
        is_default: defaults::of_device_claim,
        ..plain(Kind::DeviceClaimTemplate, Purpose::Other)
    },
    ChildKind {
        body: &["secrets", "imagePullSecrets"],
        ..plain(Kind::ServiceAccount, Purpose::Other)
    },
    labelled(Kind::Secret, &["type", "data"]),
    labelled(Kind::Role, &["rules"]),
    labelled(Kind::RoleBinding, &["subjects", "roleRef"]),
    labelled(Kind::ClusterRoleBinding, &["subjects", "roleRef"]),
];

const fn labelled(kind: Kind, body: &'static [&'static str]) -> ChildKind {
    ChildKind {
        body,
        is_labelled: true,
        ..plain(kind, Purpose::Other)
    }
}

fn parent_of(child: &Value) -> Option<&'static ParentKind> {
    ParentKind::of(Object::of(child).controller()?.json())
}

fn label_of_deployment(live: &Value) -> (&str, &str) {
    let key = parent_of(live).map_or(keys::APP, |parent| parent.workload_label);
    (key, live.label(key).unwrap_or_default())
}

/// Returns a Deployment's selector if its parent's kind lets the user change the selected labels.
/// Otherwise returns null, so that the Deployment is never replaced.
fn changing_selector(deployment: &Value) -> &Value {
    if parent_of(deployment).is_some_and(|parent| parent.has_changing_selectors) {
        Deployment::of(deployment).spec().selector().json()
    } else {
        &Value::Null
    }
}

impl ChildKind {
    /// Returns the row of a kind. A kind with no row is taken to have only a `spec`, and a test
    /// keeps parents from owning such a kind.
    pub fn of(kind: Kind) -> &'static ChildKind {
        const UNLISTED: ChildKind = plain(Kind::Pod, Purpose::Other);
        CHILD_KINDS
            .iter()
            .find(|row| row.kind == kind)
            .unwrap_or(&UNLISTED)
    }

    /// Returns the kinds of child that are routes.
    pub fn routes() -> impl Iterator<Item = Kind> {
        CHILD_KINDS
            .iter()
            .filter(|row| row.is_route())
            .map(|row| row.kind)
    }

    /// Returns the siblings that a child acts on: the Deployment that it scales or selects, or the
    /// Services that it sends requests to.
    pub fn targets(&self, child: &Value) -> Vec<ChildId> {
        let Some((kind, names)) = self.names else {
            return Vec::new();
        };
        names(child)
            .into_iter()
            .map(|name| (kind, name.to_owned()))
            .collect()
    }

    /// Returns the part of a workload's spec that its pods are made from.
    pub fn template_of<'a>(&self, child: &'a Value) -> &'a Value {
        &Object::of(child).any_spec().json()[self.template]
    }

    /// Returns this kind's place in the order of writing, lowest first. A child is written after
    /// its targets, and deleted before them.
    pub fn rank(&self) -> u8 {
        match self.purpose {
            Purpose::Workload | Purpose::ScalerInput | Purpose::Other => 0,
            Purpose::Address | Purpose::Scaler | Purpose::Budget => 1,
            Purpose::Route => 2,
        }
    }

    pub fn is_route(&self) -> bool {
        self.purpose == Purpose::Route
    }

    /// Whether requests are served just as well without a child of this kind.
    pub fn is_auxiliary(&self) -> bool {
        [Purpose::Scaler, Purpose::ScalerInput, Purpose::Budget].contains(&self.purpose)
    }
}
