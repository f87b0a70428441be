//! Which kinds are watched, by whom, and with which selectors.

use crate::object::{Kind, keys};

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
pub fn for_reconciling(mesh: bool) -> Vec<Kind> {
    let for_mesh: &[Kind] = if mesh {
        &[Kind::Predictor, Kind::Endpoints, Kind::ServiceMonitor]
    } else {
        &[]
    };
    [
        Kind::CHILDREN,
        &[Kind::InferenceGraph, Kind::TrainedModel, Kind::Pod],
        for_mesh,
    ]
    .concat()
}

/// The label selectors of a kind's watches. Kinds whose children may carry no label have none.
pub fn selectors(kind: Kind, mesh: bool) -> Vec<Vec<String>> {
    let labels: &[&str] = match kind {
        Kind::Deployment if mesh => &[keys::SERVICE, keys::GRAPH, keys::MESH_SERVICE],
        Kind::Deployment | Kind::Autoscaler | Kind::ScaledObject => &[keys::SERVICE, keys::GRAPH],
        Kind::Pod => &[keys::SERVICE],
        Kind::Endpoints | Kind::ServiceMonitor => &[keys::MESH_SERVICE],
        Kind::Namespace if !mesh => &[keys::CONTROL_PLANE],
        _ => return vec![Vec::new()],
    };
    // Each leaves out what an earlier one has.
    let exclusive = |(index, label): (usize, &&str)| {
        [label.to_string()]
            .into_iter()
            .chain(labels[..index].iter().map(|earlier| format!("!{earlier}")))
            .collect()
    };
    labels.iter().enumerate().map(exclusive).collect()
}
