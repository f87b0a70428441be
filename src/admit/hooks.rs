//! The admission paths. They are KServe's, so that its registrations keep working.

use crate::api::Kind;

#[derive(Clone, Copy)]
pub struct Hook {
    pub path: &'static str,
    pub kind: Kind,
    pub mutates: bool,
}

const fn hook(path: &'static str, kind: Kind, mutates: bool) -> Hook {
    Hook { path, kind, mutates }
}

pub const HOOKS: [Hook; 7] = [
    hook("/mutate-serving-kserve-io-v1beta1-inferenceservice", Kind::InferenceService, true),
    hook("/mutate-pods", Kind::Pod, true),
    hook("/validate-serving-kserve-io-v1beta1-inferenceservice", Kind::InferenceService, false),
    hook("/validate-serving-kserve-io-v1alpha1-trainedmodel", Kind::TrainedModel, false),
    hook("/validate-serving-kserve-io-v1alpha1-inferencegraph", Kind::InferenceGraph, false),
    hook("/validate-serving-kserve-io-v1alpha1-servingruntime", Kind::ServingRuntime, false),
    hook("/validate-serving-kserve-io-v1alpha1-clusterservingruntime", Kind::ClusterServingRuntime, false),
];
