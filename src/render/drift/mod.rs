//! Decides locally whether a live child is as wanted, and if not, what it should become.
//!
//! A three-way merge in which `managedFields` says what usher set before. A field that is wanted is
//! set. One that is not is removed if it is usher's or KServe's, and kept if it is another tool's
//! or a default of the API server.

mod defaults;
mod knative;
mod merge;
mod ownership;
mod rewrites;

pub use ownership::{FIELD_MANAGER, claim};
pub(crate) use ownership::{is_scaled_by_hand, was_given_back};
pub(crate) use rewrites::Rewrites;

use crate::api::{Json, Kind, keys};
use merge::{Defaults, Merge};
use ownership::Owners;
use serde_json::{Map, Value};
use std::borrow::Cow;

/// The live object with the wanted state merged in, or `None` if there is nothing to write.
pub fn changed(kind: Kind, live: &Value, wanted: &Value) -> Option<Value> {
    let owners = Owners::of(live, wanted);
    let revision = knative::Revision::new(&wanted["spec"]["template"]["spec"]);
    let merge = Merge {
        kind,
        revision: &revision,
        defaults: Defaults::Keep,
    };
    let merged_spec = |merge: Merge<'_>| {
        merge.value(
            "spec",
            &live["spec"],
            &wanted["spec"],
            &owners.field("spec"),
        )
    };
    let mut spec = merged_spec(merge);
    if kind == Kind::KnativeService && spec["template"] != live["spec"]["template"] {
        spec = merged_spec(Merge {
            defaults: Defaults::Drop,
            ..merge
        });
    }
    let mut result = Cow::Borrowed(live);
    if spec != live["spec"] {
        result.to_mut().set("spec", spec);
    }
    let metadata = owners.field("metadata");
    let none = Value::Object(Map::new());
    for key in ["labels", "annotations"] {
        let before = &live["metadata"][key];
        let marks = Some(&wanted["metadata"][key]).filter(|marks| marks.is_object());
        match merge.value(key, before, marks.unwrap_or(&none), &metadata.field(key)) {
            after if after.entries().eq(before.entries()) => {}
            after if after == none => drop(result.to_mut().at("metadata").unset(key)),
            after => result.to_mut().at("metadata").set(key, after),
        }
    }
    let owner = &wanted["metadata"]["ownerReferences"][0];
    if controller_of(live).map_or(owner.is_set(), |current| current["uid"] != owner["uid"]) {
        let references = result.to_mut().at("metadata").list("ownerReferences");
        references.retain(|reference| {
            reference["controller"] != true && reference["uid"] != owner["uid"]
        });
        references.extend(Some(owner.clone()).filter(Json::is_set));
    }
    if let Cow::Owned(result) = result {
        Some(result)
    } else {
        None
    }
}

pub fn controller_of(object: &Value) -> Option<&Value> {
    object["metadata"]["ownerReferences"]
        .items()
        .iter()
        .find(|reference| reference["controller"] == true)
}

/// Whether an object is one that ModelMesh mode makes.
pub fn is_of_mesh(object: &Value) -> bool {
    match controller_of(object).and_then(Kind::of) {
        Some(Kind::ServingRuntime | Kind::ClusterServingRuntime) => true,
        Some(Kind::InferenceService | Kind::InferenceGraph) => false,
        _ => {
            object.label(keys::MANAGED_BY) == Some(keys::MESH_CONTROLLER)
                && object.label(keys::MESH_SERVICE).is_some()
        }
    }
}

/// Whether going from one version of a child to the other replaces its pods.
pub fn restarts_pods(kind: Kind, before: &Value, after: &Value) -> bool {
    matches!(kind, Kind::Deployment | Kind::KnativeService)
        && before["spec"]["template"] != after["spec"]["template"]
}

/// Whether an object of a wanted name may be taken: it is this owner's, or it has no owner and was
/// evidently made for it.
pub fn is_adoptable(live: &Value, wanted: &Value) -> bool {
    let owner = &wanted["metadata"]["ownerReferences"][0];
    // A child of the mesh changes hands when a namespace's runtime hides the cluster's.
    if is_of_mesh(wanted) && is_of_mesh(live) {
        return true;
    }
    if let Some(current) = controller_of(live) {
        return current["kind"] == owner["kind"] && current["name"] == owner["name"];
    }
    // The mesh's children are known by their labels alone, and in namespace scope its Service has
    // no owner to compare.
    if is_of_mesh(wanted) || owner.is_null() {
        return false;
    }
    let label = if owner["kind"] == Kind::InferenceGraph.name() {
        keys::GRAPH
    } else {
        keys::SERVICE
    };
    let labelled = [&live["metadata"], &live["spec"]["template"]["metadata"]]
        .iter()
        .any(|metadata| metadata["labels"][label] == owner["name"]);
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    targets(&wanted["spec"], "", &mut ours);
    targets(&live["spec"], "", &mut theirs);
    labelled || ours.iter().any(|target| theirs.contains(target))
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
            | ("include", "metric_names") => found.push(field),
            _ => targets(field, key, found),
        }
    }
}

#[cfg(test)]
mod tests;
