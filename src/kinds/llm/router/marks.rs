//! The marks of a service and its configs that ask for protection in vain. Its route is only what
//! its spec describes, so it honours none.

use crate::{
    kinds::llm::view::{Llm, Spec},
    object::{FieldPath, Obstacle},
    workload::protection::{self, Bearer, Way},
};

/// `merged` is the service's spec with its configs, or else its own.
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

/// Returns those in the metadata of a service or a config.
pub fn of_object(object: Llm<'_>) -> Vec<Obstacle> {
    let found = protection::ignored(
        object.labels(),
        object.annotations(),
        Bearer::Object,
        Way::LlmRoute,
    );
    found.map(|mark| mark.within(object.json())).collect()
}
