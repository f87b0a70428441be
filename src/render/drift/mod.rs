//! Decides locally whether a live child is as wanted, and if not, what it should become.
//!
//! A three-way merge in which `managedFields` says what usher set before. A field that is wanted is set. One that is
//! not is removed if it is usher's or KServe's, and kept if it is another tool's or a default of the API server.

mod defaults;
mod ownership;

pub use ownership::{FIELD_MANAGER, claim};

use crate::api::{Json, Kind, keys};
use ownership::Owners;
use serde_json::{Map, Value};
use std::borrow::Cow;

/// The live object with the wanted state merged in, or `None` if there is nothing to write.
pub fn changed(kind: Kind, live: &Value, wanted: &Value) -> Option<Value> {
    let (owners, mut result) = (Owners::of(live), Cow::Borrowed(live));
    let spec = merge(kind, "spec", &live["spec"], &wanted["spec"], &owners.field("spec"));
    if spec != live["spec"] {
        result.to_mut().set("spec", spec);
    }
    let (metadata, none) = (owners.field("metadata"), Value::Object(Map::new()));
    for key in ["labels", "annotations"] {
        let (before, marks) =
            (&live["metadata"][key], Some(&wanted["metadata"][key]).filter(|marks| marks.is_object()));
        match merge(kind, key, before, marks.unwrap_or(&none), &metadata.granular(key)) {
            after if after.entries().eq(before.entries()) => {}
            after if after == none => drop(result.to_mut().at("metadata").unset(key)),
            after => result.to_mut().at("metadata").set(key, after),
        }
    }
    let owner = &wanted["metadata"]["ownerReferences"][0];
    if controller_of(live).map_or(owner.is_set(), |current| current["uid"] != owner["uid"]) {
        let references = result.to_mut().at("metadata").list("ownerReferences");
        references.retain(|reference| reference["controller"] != true && reference["uid"] != owner["uid"]);
        references.extend(Some(owner.clone()).filter(Json::is_set));
    }
    if let Cow::Owned(result) = result { Some(result) } else { None }
}

pub fn controller_of(object: &Value) -> Option<&Value> {
    object["metadata"]["ownerReferences"].items().iter().find(|reference| reference["controller"] == true)
}

/// Whether an object is one that ModelMesh mode makes.
pub fn is_of_mesh(object: &Value) -> bool {
    match controller_of(object).and_then(Kind::of) {
        Some(Kind::ServingRuntime | Kind::ClusterServingRuntime) => true,
        Some(Kind::InferenceService | Kind::InferenceGraph) => false,
        _ => {
            object.label(keys::MANAGED_BY) == Some(keys::MESH_CONTROLLER) && object.label(keys::MESH_SERVICE).is_some()
        }
    }
}

/// Whether going from one version of a child to the other replaces its pods.
pub fn restarts_pods(kind: Kind, before: &Value, after: &Value) -> bool {
    matches!(kind, Kind::Deployment | Kind::KnativeService) && before["spec"]["template"] != after["spec"]["template"]
}

/// Whether an object of a wanted name may be taken: it is this owner's, or it has no owner and was evidently made for it.
pub fn is_adoptable(live: &Value, wanted: &Value) -> bool {
    let owner = &wanted["metadata"]["ownerReferences"][0];
    // A child of the mesh changes hands when a namespace's runtime hides the cluster's.
    if is_of_mesh(wanted) && is_of_mesh(live) {
        return true;
    }
    if let Some(current) = controller_of(live) {
        return current["kind"] == owner["kind"] && current["name"] == owner["name"];
    }
    let label = if owner["kind"] == Kind::InferenceGraph.name() { keys::GRAPH } else { keys::SERVICE };
    let labelled = [&live["metadata"], &live["spec"]["template"]["metadata"]]
        .iter()
        .any(|metadata| metadata["labels"][label] == owner["name"]);
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    targets(&wanted["spec"], "", &mut ours);
    targets(&live["spec"], "", &mut theirs);
    labelled || ours.iter().any(|target| theirs.contains(target))
}

/// What a child that carries no label sends its traffic or its metrics to.
fn targets<'a>(value: &'a Value, parent: &str, found: &mut Vec<&'a Value>) {
    value.items().iter().for_each(|item| targets(item, parent, found));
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

/// `at` is the name of the field, or for a list's item the name of the list.
fn merge(kind: Kind, at: &str, live: &Value, wanted: &Value, owners: &Owners<'_>) -> Value {
    match (live, wanted) {
        (Value::Object(present), Value::Object(desired)) => {
            let mut result = Map::new();
            for (key, value) in desired {
                let merged = match present.get(key) {
                    Some(current) if defaults::is_allocated(kind, at, key) => current.clone(),
                    Some(current) => merge(kind, key, current, value, &owners.field(key)),
                    None => value.clone(),
                };
                result.insert(key.clone(), merged);
            }
            for (key, current) in present.iter().filter(|(key, _)| !desired.contains_key(*key)) {
                let kept = match defaults::is_default(kind, at, key, current, wanted) {
                    true => Some(current.clone()),
                    false => leftover(kind, key, current, &owners.field(key)),
                };
                result.extend(kept.map(|kept| (key.clone(), kept)));
            }
            Value::Object(result)
        }
        (Value::Array(present), Value::Array(desired)) => merge_list(kind, at, present, desired, owners),
        _ => wanted.clone(),
    }
}

/// What stays of a field that is not wanted: the parts of it that others set.
fn leftover(kind: Kind, at: &str, live: &Value, owners: &Owners<'_>) -> Option<Value> {
    if !owners.is_ours() {
        return Some(live.clone());
    }
    let nothing = match live {
        _ if !owners.is_shared() => return None,
        // Half of a probe or of a volume's source would be invalid. These are mere collections.
        Value::Object(_) if ["annotations", "labels", "limits", "requests", "resources"].contains(&at) => {
            Value::Object(Map::new())
        }
        Value::Array(_) => Value::Array(Vec::new()),
        _ => return None,
    };
    Some(merge(kind, at, live, &nothing, owners)).filter(|rest| *rest != nothing)
}

fn merge_list(kind: Kind, at: &str, present: &[Value], desired: &[Value], owners: &Owners<'_>) -> Value {
    let Some(keys) = owners.list_keys() else {
        let whole = Owners::whole();
        let paired = desired
            .iter()
            .enumerate()
            .map(|(index, item)| merge(kind, at, present.get(index).unwrap_or(&Value::Null), item, &whole));
        return paired.collect();
    };
    let same = |a: &Value, b: &Value| {
        keys.iter().all(|key| a[key] == b[key] || (key == "protocol" && b[key].is_null() && a[key] == "TCP"))
    };
    let mut unmatched: Vec<Option<&Value>> = present.iter().map(Some).collect();
    let mut result = Vec::with_capacity(present.len());
    for item in desired {
        let current =
            unmatched.iter_mut().find(|slot| slot.is_some_and(|current| same(current, item))).and_then(Option::take);
        result.push(
            current.map_or_else(|| item.clone(), |current| merge(kind, at, current, item, &owners.item(current))),
        );
    }
    // Another tool's items keep their places, since the order of a pod's lists is part of its template.
    for (index, current) in unmatched.into_iter().enumerate() {
        if let Some(current) = current.filter(|current| !owners.item(current).is_ours()) {
            result.insert(index.min(result.len()), current.clone());
        }
    }
    Value::Array(result)
}
