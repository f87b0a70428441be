//! The admission paths. They are KServe's, so that its registrations keep working.

use crate::object::Kind;

#[derive(Clone, Copy)]
pub struct Hook {
    pub path: &'static str,
    pub kind: Kind,
    pub mutates: bool,
}

const fn hook(path: &'static str, kind: Kind, mutates: bool) -> Hook {
    Hook {
        path,
        kind,
        mutates,
    }
}

pub const HOOKS: [Hook; 7] = [
    hook(
        "/mutate-serving-kserve-io-v1beta1-inferenceservice",
        Kind::InferenceService,
        true,
    ),
    hook("/mutate-pods", Kind::Pod, true),
    hook(
        "/validate-serving-kserve-io-v1beta1-inferenceservice",
        Kind::InferenceService,
        false,
    ),
    hook(
        "/validate-serving-kserve-io-v1alpha1-trainedmodel",
        Kind::TrainedModel,
        false,
    ),
    hook(
        "/validate-serving-kserve-io-v1alpha1-inferencegraph",
        Kind::InferenceGraph,
        false,
    ),
    hook(
        "/validate-serving-kserve-io-v1alpha1-servingruntime",
        Kind::ServingRuntime,
        false,
    ),
    hook(
        "/validate-serving-kserve-io-v1alpha1-clusterservingruntime",
        Kind::ClusterServingRuntime,
        false,
    ),
];

pub const PREDICTOR_HOOK: Hook = hook(
    "/validate-serving-modelmesh-io-v1alpha1-predictor",
    Kind::Predictor,
    false,
);
/// For the registration of ModelMesh's own controller. usher's needs none: its runtime hooks apply
/// these rules too.
pub const MESH_RUNTIME_HOOK: Hook = hook(
    "/validate-serving-modelmesh-io-v1alpha1-servingruntime",
    Kind::ServingRuntime,
    false,
);

impl Hook {
    pub fn is_for_mesh(&self) -> bool {
        [PREDICTOR_HOOK.path, MESH_RUNTIME_HOOK.path].contains(&self.path)
    }

    /// The kinds that it takes, the usual one first.
    pub fn kinds(&self) -> [Kind; 2] {
        [
            self.kind,
            if self.path == MESH_RUNTIME_HOOK.path {
                Kind::ClusterServingRuntime
            } else {
                self.kind
            },
        ]
    }
}

/// The hooks that an install registers.
pub fn registered(cluster_scoped: bool, mesh: bool) -> impl Iterator<Item = Hook> {
    HOOKS
        .into_iter()
        .chain(mesh.then_some(PREDICTOR_HOOK))
        .filter(move |hook| cluster_scoped || hook.kind.is_namespaced())
}
