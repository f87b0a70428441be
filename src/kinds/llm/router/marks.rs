//! The labels and annotations of a service and its configs that ask for protection in vain. The
//! service's route is only what its spec describes, so it honours none of them.

use crate::{
    kinds::llm::view::{Llm, Spec},
    object::{FieldPath, Obstacle},
    workload::protection::{self, Bearer, Way},
};

/// Returns an obstacle for each label or annotation that asks for protection that the service's
/// route would not give. `merged` is its spec with its configs, or else its own spec.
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
