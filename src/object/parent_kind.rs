//! What the shared planning code must know of a kind that owns children.

use super::keys;

pub struct ParentKind {
    /// The label in which its children and their pods name it.
    pub label: &'static str,
    /// Selects the labelled children of all objects of the kind.
    pub selector: &'static str,
    /// The label that tells the pods of one of its Deployments from those of another.
    pub workload_label: &'static str,
    /// Its Deployments select their pods by labels that its user may change. A selector cannot
    /// change, so such a Deployment must then be replaced.
    pub has_changing_selectors: bool,
    /// Its `observedGeneration` is true whichever manager wrote the status.
    pub tells_generation: bool,
    /// Its user writes the matches of its HTTPRoute, so each match claims a path or a model.
    pub claims_by_match: bool,
    /// It has a ClusterRoleBinding, which can have no owner and is known by its labels.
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
    // Every chart sets the label above too.
    selector: "app.kubernetes.io/part-of=llminferenceservice",
    workload_label: keys::APP_COMPONENT,
    has_changing_selectors: true,
    tells_generation: true,
    claims_by_match: true,
    has_cluster_binding: true,
};
