//! Whose an object is, and whether it may be taken.

use crate::{
    json::Json,
    object::{
        Kind, keys,
        view::{Binding, Deployment, Object},
    },
};
use serde_json::Value;

pub fn controller_of(object: &Value) -> Option<&Value> {
    Object::of(object).controller().map(|owner| owner.json())
}

/// Whether an object is one that ModelMesh mode makes.
pub fn is_of_mesh(object: &Value) -> bool {
    match controller_of(object).and_then(Kind::of) {
        Some(Kind::ServingRuntime | Kind::ClusterServingRuntime) => true,
        Some(kind) if kind.parent_label().is_some() => false,
        _ => {
            object.label(keys::MANAGED_BY) == Some(keys::MESH_CONTROLLER)
                && object.label(keys::MESH_SERVICE).is_some()
        }
    }
}

/// The namespace and the name of the LLMInferenceService that a ClusterRoleBinding was made for. It
/// can have no owner.
pub fn holder_of(binding: &Value) -> Option<(&str, &str)> {
    let binding = Binding::of(binding);
    let name = Kind::LlmService.parent_in(binding.labels().json())?;
    Some((binding.subjects().first().namespace().filled()?, name))
}

/// Whether an object of a wanted name may be taken: it is this owner's, or it has no owner and was
/// evidently made for it.
pub fn is_adoptable(live: &Value, wanted: &Value) -> bool {
    // A child of the mesh changes hands when a namespace's runtime hides the cluster's.
    if is_of_mesh(wanted) && is_of_mesh(live) {
        return true;
    }
    if Object::of(wanted).is(Kind::ClusterRoleBinding) {
        return holder_of(live) == holder_of(wanted);
    }
    let wanted = Object::of(wanted);
    let live = Deployment::of(live);
    let owner = wanted.metadata().owner_references().first();
    if let Some(current) = live.controller() {
        return current.kind().matches(owner.kind()) && current.name().matches(owner.name());
    }
    // The mesh's children are known by their labels alone, and in namespace scope its Service has
    // no owner to compare.
    if is_of_mesh(wanted.json()) || owner.is_missing() {
        return false;
    }
    let parent = Kind::ALL.iter().find(|kind| owner.kind() == kind.name());
    let is_labelled = parent.is_some_and(|kind| {
        let labels = [live.labels(), live.spec().template().labels()];
        let mut names = labels.iter().filter_map(|it| kind.parent_in(it.json()));
        names.any(|name| owner.name() == name)
    });
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    targets(wanted.any_spec().json(), "", &mut ours);
    targets(live.any_spec().json(), "", &mut theirs);
    is_labelled || ours.iter().any(|target| theirs.contains(target))
}

/// What a child that carries no label sends its traffic or its metrics to.
fn targets<'a>(value: &'a Value, parent: &str, found: &mut Vec<&'a Value>) {
    value
        .items()
        .iter()
        .for_each(|item| targets(item, parent, found));
    for (key, field) in value.entries() {
        match (parent, key) {
            ("service" | "backendRefs", "name")
            | ("set", "Host")
            | ("", "externalName")
            | ("exactly", "deviceClassName")
            | ("include", "metric_names") => found.push(field),
            _ => targets(field, key, found),
        }
    }
}
