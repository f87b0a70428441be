//! Which kinds are watched, by whom, and with which selectors.

use crate::{
    config::features::Features,
    kinds::{self, row::Parent},
    object::{Kind, keys},
    plan::{ChildKind, child_kinds::CHILD_KINDS},
};

/// What every replica watches, because admission needs it.
pub const FOR_ADMISSION: &[Kind] = &[
    Kind::ConfigMap,
    Kind::ServingRuntime,
    Kind::ClusterServingRuntime,
    Kind::ClusterStorageContainer,
    Kind::LocalModelCache,
    Kind::LocalModelNamespaceCache,
    Kind::Namespace,
    Kind::InferenceService,
];

/// What only the leader watches.
pub fn for_reconciling(features: Features) -> Vec<Kind> {
    let mut all = kinds::children(features);
    all.extend(kinds::reconciled(features).filter(|kind| !FOR_ADMISSION.contains(kind)));
    all.push(Kind::Pod);
    all.extend(Kind::ENTRANCES);
    if features.mesh {
        all.extend([Kind::Endpoints, Kind::ServiceMonitor]);
    }
    all
}

/// What the leader watches only once it is used, or allowed.
pub fn on_demand() -> impl Iterator<Item = Kind> {
    let rows = CHILD_KINDS.iter().filter(|row| row.used_by.is_some());
    rows.map(|row| row.kind).chain(Kind::ENTRANCES)
}

/// The label selectors of a kind's watches. Kinds whose children may carry no label have none.
pub fn selectors(kind: Kind, features: Features) -> Vec<Vec<String>> {
    let labels_of = |wants: &dyn Fn(&Parent) -> bool| {
        let parents = kinds::parents(features).filter(|(_, parent)| wants(parent));
        Vec::from_iter(parents.filter_map(|(kind, _)| kind.parent_label()))
    };
    let mut labels = match kind {
        Kind::Pod => labels_of(&|parent| parent.follows_pods),
        Kind::Endpoints | Kind::ServiceMonitor => vec![keys::MESH_SERVICE],
        Kind::Namespace if !features.mesh => vec![keys::CONTROL_PLANE, keys::POD_SECURITY],
        _ if ChildKind::of(kind).is_labelled => {
            labels_of(&|parent| parent.children.contains(&kind))
        }
        _ => return vec![Vec::new()],
    };
    if kind == Kind::Deployment && features.mesh {
        labels.push(keys::MESH_SERVICE);
    }
    // Each leaves out what an earlier one has.
    let exclusive = |(index, label): (usize, &&str)| {
        [label.to_string()]
            .into_iter()
            .chain(labels[..index].iter().map(|earlier| format!("!{earlier}")))
            .collect()
    };
    labels.iter().enumerate().map(exclusive).collect()
}
