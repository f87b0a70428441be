//! Finds the owner of a live object, and decides whether usher may adopt the object as a child.

use crate::{
    json::Json,
    object::{
        Kind, keys,
        view::{Binding, Deployment, Matcher, Object, RouteTarget, StringMap},
    },
    plan::child_kinds::ChildKind,
};
use serde_json::Value;
use std::collections::BTreeSet;

/// Returns the owner reference that names an object's controller, if it has one.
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

/// Returns the namespace and the name of the parent that a ClusterRoleBinding was made for. Such a
/// binding can have no owner reference.
pub fn holder_of(binding: &Value) -> Option<(&str, &str)> {
    let binding = Binding::of(binding);
    let binds = |kind: &&Kind| kind.as_parent().is_some_and(|it| it.has_cluster_binding);
    let mut parents = Kind::ALL.iter().filter(binds);
    let name = parents.find_map(|kind| kind.parent_in(binding.labels().json()))?;
    Some((binding.subjects().first().namespace().filled()?, name))
}

/// Whether usher may adopt a live object that has a wanted child's name: the object has the wanted
/// owner, or it has no owner and was evidently made for the wanted owner.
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
    let is_among = |labels: &[StringMap<'_>]| {
        let mut names = labels.iter().filter_map(|it| parent?.parent_in(it.json()));
        names.any(|name| owner.name() == name)
    };
    let is_labelled = is_among(&[live.labels(), live.spec().template().labels()]);
    // People write routes to a service's backends by hand, and may give them its label.
    if Kind::of(wanted.json()).is_some_and(|kind| ChildKind::of(kind).is_route()) {
        return (is_labelled && is_among(&[wanted.labels()]))
            || (shares_a_target(*live, wanted) && has_only_our_entrances(*live, wanted));
    }
    is_labelled || shares_a_target(*live, wanted)
}

/// Whether every host, path, class, Gateway and certificate of a live route is also in the wanted
/// route.
fn has_only_our_entrances(live: Object<'_>, wanted: Object<'_>) -> bool {
    let (theirs, ours) = (entrances(live), entrances(wanted));
    let has_hosts = |all: &BTreeSet<(&str, String)>| all.iter().any(|(key, _)| *key == "host");
    let has_class = ours.iter().any(|(key, _)| *key == "ingressClassName");
    // The API server fills in the default class.
    let mut chosen = theirs
        .iter()
        .filter(|(key, _)| has_class || *key != "ingressClassName");
    has_hosts(&theirs) == has_hosts(&ours) && chosen.all(|entrance| ours.contains(entrance))
}

/// Returns every value in a route that decides which requests reach it, each with the name of its
/// field.
fn entrances(route: Object<'_>) -> BTreeSet<(&str, String)> {
    fn gather<'a>(
        value: &'a Value,
        field: &'a str,
        namespace: &str,
        all: &mut BTreeSet<(&'a str, String)>,
    ) {
        match (field, value) {
            (_, Value::Array(items)) => items
                .iter()
                .for_each(|it| gather(it, field, namespace, all)),
            ("host" | "hosts" | "hostnames", Value::String(host)) => {
                all.extend([("host", host.clone())])
            }
            ("path" | "ingressClassName" | "secretName" | "gateways", Value::String(text)) => {
                all.extend([(field, text.clone())])
            }
            ("path", _) => gather(Matcher::of(value).value().json(), field, namespace, all),
            ("parentRefs", _) => {
                let parent = RouteTarget::of(value);
                let place = (parent.place(namespace), parent.section_name().text());
                all.insert((field, format!("{place:?}")));
            }
            _ => value
                .entries()
                .for_each(|(key, it)| gather(it, key, namespace, all)),
        }
    }
    let mut all = BTreeSet::new();
    gather(route.any_spec().json(), "", route.namespace(), &mut all);
    all
}

fn shares_a_target(live: Object<'_>, wanted: Object<'_>) -> bool {
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    targets(wanted.any_spec().json(), "", &mut ours);
    targets(live.any_spec().json(), "", &mut theirs);
    ours.iter().any(|target| theirs.contains(target))
}

/// Collects the names of what a spec sends traffic or metrics to. They identify a child that
/// carries no label.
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
