//! What the shared planning code must know of a kind that owns children.

use super::keys;

pub struct ParentKind {
    /// The key of the label that holds the parent's name on its children and their pods.
    pub label: &'static str,
    /// The label selector that matches the children of all parents of this kind.
    pub selector: &'static str,
    /// The key of the label that tells the pods of one of a parent's Deployments from another's.
    pub workload_label: &'static str,
    /// Whether the parent's Deployments select their pods by labels that the user may change. A
    /// selector is immutable, so such a Deployment must then be replaced.
    pub has_changing_selectors: bool,
    /// Whether the parent's `observedGeneration` can be trusted, whichever manager wrote the
    /// status.
    pub tells_generation: bool,
    /// Whether the user writes the matches of the parent's HTTPRoute, so that each match claims a
    /// path or a model.
    pub claims_by_match: bool,
    /// Whether the parent has a ClusterRoleBinding, which can have no owner and is found by its
    /// labels.
    pub has_cluster_binding: bool,
}

const fn labelled(label: &'static str) -> ParentKind {
    ParentKind {
        label,
        selector: label,
        workload_label: keys::APP,
        has_changing_selectors: false,
        tells_generation: false,
        claims_by_match: false,
        has_cluster_binding: false,
    }
}

pub const SERVICE: ParentKind = labelled(keys::SERVICE);
pub const GRAPH: ParentKind = labelled(keys::GRAPH);
pub const LLM: ParentKind = ParentKind {
    label: keys::APP_NAME,
    // Every Helm chart sets `app.kubernetes.io/name` too, so that label cannot be the selector.
    selector: "app.kubernetes.io/part-of=llminferenceservice",
    workload_label: keys::APP_COMPONENT,
    has_changing_selectors: true,
    tells_generation: true,
    claims_by_match: true,
    has_cluster_binding: true,
};
