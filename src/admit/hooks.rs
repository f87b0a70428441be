//! The admission paths, gathered from the table of kinds.

use crate::{
    config::features::{Feature, Features, Reach},
    kinds::{
        self, graph, local_cache, mesh::MESH_RUNTIME_HOOK, pod, row::Hook, runtime, service,
        trained_model,
    },
};

/// The hooks of KServe's manager.
const HOOKS: [Hook; 7] = [
    service::DEFAULTING,
    pod::INJECTION,
    service::VALIDATION,
    trained_model::VALIDATION,
    graph::VALIDATION,
    runtime::VALIDATION,
    runtime::CLUSTER_VALIDATION,
];

/// Returns the hooks that an install registers.
pub(crate) fn to_register(reach: Reach, features: Features) -> Vec<Hook> {
    let all = kinds::enabled(features).flat_map(|row| row.admission.hooks);
    let mut hooks: Vec<Hook> = all
        .copied()
        .filter(|hook| reach.covers(hook.kind))
        .collect();
    // People patch a registration by the index of a hook, so KServe's hooks keep their places.
    let place = |hook: &Hook| HOOKS.iter().position(|known| known.path == hook.path);
    hooks.sort_by_key(|hook| place(hook).unwrap_or(HOOKS.len()));
    hooks
}

/// Returns the hooks that a manager answers.
pub(crate) fn to_serve(features: Features) -> Vec<Hook> {
    let mut hooks = to_register(Reach::Cluster, features);
    hooks.extend(
        features
            .has(Feature::Main)
            .then_some(local_cache::VALIDATION),
    );
    hooks.extend(features.mesh.then_some(MESH_RUNTIME_HOOK));
    hooks
}
