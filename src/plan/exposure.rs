//! The changes to routes that are written even while other children are held or waiting: deleting a
//! route, removing hosts or paths from it, and restricting who can reach it.

use super::{
    child_kinds::ChildKind,
    claims::{of_route, restricted},
    new_child::ChildId,
    observed::Observed,
    wanted::Plan,
};
use crate::{
    json::{Json, only},
    object::{Kind, claim::Claims, keys, view::Object},
};
use serde_json::Value;

/// Returns a live route in the form of a planned child, without its status and the API server's
/// metadata, so that a plan can change a part of it.
pub fn as_it_runs(live: &Value) -> Value {
    let fields = ["annotations", "labels", "name", "namespace"];
    let mut metadata = only(Object::of(live).metadata().json(), &fields);
    let owner = Object::of(live).controller().map(|it| it.json().clone());
    metadata.set("ownerReferences", Value::from_iter(owner));
    let mut route = only(live, &["apiVersion", "kind", "spec"]);
    route.set("metadata", metadata);
    route
}

/// Whether requests from outside reach a live child. Knative publishes its Services by itself.
pub fn is_public(kind: Kind, live: &Value) -> bool {
    match kind {
        Kind::KnativeService => live.label(keys::KNATIVE_VISIBILITY) != Some(keys::CLUSTER_LOCAL),
        Kind::VirtualService => !of_route(kind, live).is_empty(),
        _ => ChildKind::of(kind).is_route(),
    }
}

/// Labels a Knative Service so that it stays inside the cluster. That makes no new revision.
pub fn keep_inside(service: &mut Value) {
    let labels = service.at("metadata").at("labels");
    labels.set(keys::KNATIVE_VISIBILITY, keys::CLUSTER_LOCAL);
}

impl Plan {
    /// Cuts off all requests from outside the cluster, even to held children: it withdraws the
    /// public routes and Knative Services, and takes the public hosts out of a VirtualService.
    pub fn withdraw_all(&mut self, observed: &Observed) {
        for (id @ (kind, _), live) in &observed.children {
            if *kind == Kind::VirtualService {
                self.give_up(&of_route(*kind, live), observed);
            } else if is_public(*kind, live) {
                self.withdraw(id.clone());
            }
        }
    }

    /// Marks a route to be deleted, or a Knative Service to be made private, before any other
    /// write.
    pub fn withdraw(&mut self, id: ChildId) {
        if ChildKind::of(id.0).is_route() {
            self.children
                .retain(|(kind, child)| *kind != id.0 || child.name() != id.1);
        }
        self.withdrawn.insert(id);
    }

    /// Takes the `lost` claims out of the routes that are wanted or held, and withdraws a route
    /// that has nothing left.
    pub fn give_up(&mut self, lost: &Claims, observed: &Observed) {
        if lost.is_empty() {
            return;
        }
        let is_hit = |kind: Kind, route: &Value| !of_route(kind, route).is_disjoint(lost);
        for (id, live) in observed.routes() {
            if self.held.contains(id) && self.wanted(id).is_none() && is_hit(id.0, live) {
                self.children.push((id.0, as_it_runs(live)));
            }
        }
        for (kind, child) in std::mem::take(&mut self.children) {
            if !is_hit(kind, &child) {
                self.children.push((kind, child));
            } else if let Some(rest) = restricted(kind, &child, lost) {
                self.children.push((kind, rest));
            } else {
                self.withdrawn.insert((kind, child.name().to_owned()));
            }
        }
    }

    /// Returns the part of the plan that is written while its pod restarts wait for their turn: the
    /// routes that exist, and the new routes whose backends all exist.
    pub fn routes_only(&self, observed: &Observed) -> Plan {
        let is_due = |(kind, route): &&(Kind, Value)| {
            let row = ChildKind::of(*kind);
            let exists = |id: &ChildId| observed.children.contains_key(id);
            row.is_route()
                && (observed.get(*kind, route.name()).is_some()
                    || row.targets(route).iter().all(exists))
        };
        Plan {
            children: self.children.iter().filter(is_due).cloned().collect(),
            ..Plan::default()
        }
    }
}
