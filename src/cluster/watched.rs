//! Lists the kinds that every replica watches and the kinds that only the leader watches, with
//! their label selectors.

use crate::{
    config::features::{Feature, Features},
    kinds::{self, row::Parent},
    object::{Kind, keys},
    plan::{ChildKind, child_kinds::CHILD_KINDS},
};

/// The kinds that every replica watches, because admission needs them.
const FOR_ADMISSION: &[Kind] = &[
    Kind::ConfigMap,
    Kind::ServingRuntime,
    Kind::ClusterServingRuntime,
    Kind::ClusterStorageContainer,
    Kind::LocalModelCache,
    Kind::LocalModelNamespaceCache,
    Kind::Namespace,
    Kind::InferenceService,
];

const FOR_LLM_ADMISSION: &[Kind] = &[
    Kind::ConfigMap,
    Kind::LocalModelCache,
    Kind::LocalModelNamespaceCache,
    Kind::LlmConfig,
];

/// Returns the kinds that every replica watches for admission. InferenceServices and
/// LLMInferenceServices have separate caches, as they have separate controllers in KServe, so that
/// neither depends on the other's role or lease.
pub fn for_admission(features: Features) -> &'static [Kind] {
    if features.has(Feature::Main) {
        FOR_ADMISSION
    } else {
        FOR_LLM_ADMISSION
    }
}

/// Returns the kinds that only the leader watches.
pub fn for_reconciling(features: Features) -> Vec<Kind> {
    let mut all = kinds::children(features);
    all.extend(kinds::reconciled(features).filter(|it| !for_admission(features).contains(it)));
    all.push(Kind::Pod);
    all.extend(if features.has(Feature::Main) {
        Kind::ENTRANCES
    } else {
        [Kind::Gateway, Kind::GatewayClass]
    });
    if features.mesh {
        all.extend([Kind::Endpoints, Kind::ServiceMonitor]);
    }
    all
}

/// Returns the kinds that the leader watches only once they are used, or once its role allows it.
pub fn on_demand(features: Features) -> Vec<Kind> {
    if !features.has(Feature::Main) {
        return Vec::new();
    }
    let rows = CHILD_KINDS.iter().filter(|row| row.used_by.is_some());
    rows.map(|row| row.kind).chain(Kind::ENTRANCES).collect()
}

/// Returns the label selector of each of a kind's watches. A kind whose children may carry no label
/// gets one empty selector.
pub fn selectors(kind: Kind, features: Features) -> Vec<Vec<String>> {
    let labels_of = |wants: &dyn Fn(&Parent) -> bool| {
        let parents = kinds::parents(features).filter(|(_, parent)| wants(parent));
        Vec::from_iter(parents.filter_map(|(kind, _)| kind.child_selector()))
    };
    let mut labels = match kind {
        Kind::Pod => labels_of(&|parent| parent.follows_pods),
        Kind::Service if !features.has(Feature::Main) => {
            [vec![keys::GATEWAY_NAME], labels_of(&|_| true)].concat()
        }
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
    // Each selector excludes the labels of the earlier selectors, so that no object is in two
    // stores.
    let exclusive = |(index, label): (usize, &&str)| {
        [label.to_string()]
            .into_iter()
            .chain(labels[..index].iter().map(|earlier| format!("!{earlier}")))
            .collect()
    };
    labels.iter().enumerate().map(exclusive).collect()
}
