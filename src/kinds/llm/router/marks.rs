//! Finds the labels and annotations, on a service or its configs, that ask for a private or guarded
//! route. An LLMInferenceService's route follows only from its spec, so they would have no effect.

use crate::{
    kinds::llm::view::{Llm, Spec},
    object::{FieldPath, Obstacle},
    workload::protection::{self, Bearer, Way},
};

/// Returns an obstacle for each label or annotation that asks for protection that the service's
/// route would not give. `merged` is the merged spec, or the service's own spec if the merge
/// failed.
pub fn ignored(service: Llm<'_>, merged: Spec<'_>) -> Vec<Obstacle> {
    let route = merged.router().route();
    if route.is_missing() || !route.http().refs().is_empty() {
        return Vec::new();
    }
    let mut all = of_object(service);
    // A scheduler has its labels and annotations under the same keys as a stage.
    for part in merged.stages().chain([merged.scheduler().view()]) {
        let found = protection::ignored(
            part.labels(),
            part.annotations(),
            Bearer::Part,
            Way::LlmRoute,
        );
        all.extend(found.map(|mark| mark.through(FieldPath::new("spec"))));
    }
    all
}

/// Returns an obstacle for each label or annotation in the metadata of a service or a config that
/// asks for protection that the route would not give.
pub fn of_object(object: Llm<'_>) -> Vec<Obstacle> {
    let found = protection::ignored(
        object.labels(),
        object.annotations(),
        Bearer::Object,
        Way::LlmRoute,
    );
    found.map(|mark| mark.within(object.json())).collect()
}
