//! From an object to its children and status.
//!
//! A plan is a function of the object, the config, the facts and the children as last seen. The
//! controller applies it and plans again until nothing is left to write, so a route that waits for
//! a workload needs no state of its own.

pub mod drift;
mod gateway;
pub mod graph;
mod hosts;
mod ingress;
mod istio;
mod knative;
mod multinode;
mod predictor;
pub(crate) mod references;
pub mod resolve;
mod routing;
mod scaling;
pub mod service;
mod standard;
pub mod trained_model;

pub use hosts::public_host;
pub(crate) use hosts::shared_host;

use crate::{
    api::{Facts, Json, Kind, findings::Obstacle},
    config::Config,
    status::{Conditions, Event, KNATIVE_MISSING, State, Verdict},
};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// A child's kind and name. It lives in its owner's namespace.
pub type ChildId = (Kind, String);

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub config: &'a Config,
    pub facts: &'a dyn Facts,
}

/// What exists of an object's making.
#[derive(Debug, Default)]
pub struct Observed {
    pub children: BTreeMap<ChildId, Value>,
    /// The service's pods, or `None` if they cannot be read.
    pub pods: Option<Vec<Value>>,
    /// The children that could not be written, and why. A verdict that is true is a setback: a
    /// passing fault of the cluster's, which makes nothing unready.
    pub failures: BTreeMap<ChildId, Verdict>,
    /// In RFC 3339.
    pub now: String,
}

impl Observed {
    /// The reason for a failure to delete a child that is no longer wanted.
    pub const NOT_DELETED: &str = "ChildNotDeleted";

    /// Why a child cannot be as wanted, if that is more than a setback.
    fn failure(&self, kind: Kind, name: &str) -> Option<&Verdict> {
        self.failures
            .get(&(kind, name.to_owned()))
            .filter(|failure| !failure.is_true())
    }

    fn is_set_back(&self) -> bool {
        self.failures.values().any(Verdict::is_true)
    }

    /// A fault that belongs in `Ready`, but does not decide it.
    fn remark(&self) -> Option<&Verdict> {
        self.failures
            .values()
            .find(|failure| failure.is_true() || failure.reason == Observed::NOT_DELETED)
    }

    /// Whether a child names a sibling that could not be made. Whatever has that name may be a
    /// stranger's.
    pub(crate) fn is_astray(&self, kind: Kind, child: &Value) -> bool {
        let is_missing =
            |id: &ChildId| self.failures.contains_key(id) && !self.children.contains_key(id);
        !self.failures.is_empty() && references::targets(kind, child).iter().any(is_missing)
    }

    pub fn get(&self, kind: Kind, name: &str) -> Option<&Value> {
        self.children.get(&(kind, name.to_owned()))
    }
}

/// A ConfigMap is written by name and never pruned, since the role allows no watch on them.
#[derive(Debug)]
pub struct ConfigMap {
    pub object: Value,
    /// Only its existence is wanted: the TrainedModels decide its data.
    pub create_only: bool,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub children: Vec<(Kind, Value)>,
    /// Children to leave as they are. Any other that is owned and not wanted is pruned.
    pub held: Vec<ChildId>,
    pub config_maps: Vec<ConfigMap>,
    pub status: Value,
    pub events: Vec<Event>,
    /// What keeps the object from being rendered.
    pub obstacle: Option<Obstacle>,
}

impl Plan {
    /// Adds children, and returns the reason why one of them cannot exist, if there is one.
    pub fn want(
        &mut self,
        children: Vec<(Kind, Value)>,
        observed: &Observed,
        cx: Context<'_>,
    ) -> Option<Verdict> {
        let mut failure = None;
        for (kind, child) in children {
            if cx.facts.catalog().lacks(kind) {
                failure.get_or_insert_with(|| missing_api(kind));
                continue;
            }
            failure = failure.or_else(|| observed.failure(kind, child.name()).cloned());
            if !observed.is_astray(kind, &child) {
                self.children.push((kind, child));
            }
        }
        failure
    }

    /// For an object that is too large to read. Whatever runs for it stays as it is.
    fn unread(object: &Value, obstacle: Obstacle, observed: &Observed) -> Plan {
        let mut plan = Plan {
            status: object["status"].clone(),
            ..Plan::default()
        };
        let mut conditions = Conditions::default();
        for condition in object["status"]["conditions"].items() {
            conditions.set(condition["type"].text(), Verdict::read(condition));
        }
        let state = if conditions.get("Ready").is_true() {
            State::True
        } else {
            State::False
        };
        conditions.set(
            "Ready",
            Verdict {
                state,
                ..Verdict::from(&obstacle)
            },
        );
        conditions.write(&mut plan.status, &observed.now);
        plan.obstacle = Some(obstacle);
        plan.hold_all(observed);
        plan
    }

    /// Says that the status is this generation's. After a setback it is not: the edit has yet to
    /// reach the children.
    fn acknowledge(&mut self, object: &Value, observed: &Observed) {
        if !observed.is_set_back() {
            self.status.set_some(
                "observedGeneration",
                object["metadata"]["generation"].clone(),
            );
        }
    }

    pub fn hold_all(&mut self, observed: &Observed) {
        self.held.extend(observed.children.keys().cloned());
    }

    /// Each child after those that it names.
    pub(crate) fn in_writing_order(&self) -> Vec<&(Kind, Value)> {
        let mut all: Vec<_> = self.children.iter().collect();
        all.sort_by_key(|(kind, _)| references::rank(*kind));
        all
    }

    /// Holds every workload that a route will still send requests to, unless its user has `stopped`
    /// it.
    fn hold_backends(&mut self, observed: &Observed, stopped: &[&str]) {
        let leaving: Vec<&ChildId> = self.unwanted(observed).map(|(id, _)| id).collect();
        if leaving.is_empty() {
            return;
        }
        let stays = |(id, route): &(&ChildId, &Value)| {
            references::is_route(id.0) && !leaving.contains(id) && !route.is_terminating()
        };
        let mut backends = BTreeSet::new();
        for (id, live) in observed.children.iter().filter(stays) {
            let rewritten = self
                .wanted(id)
                .filter(|_| !observed.failures.contains_key(id));
            backends.extend(
                references::targets(id.0, rewritten.unwrap_or(live))
                    .into_iter()
                    .map(|(_, name)| name),
            );
        }
        for name in backends
            .into_iter()
            .filter(|name| !stopped.contains(&name.as_str()))
        {
            self.held.extend(
                [Kind::Service, Kind::Deployment, Kind::KnativeService]
                    .map(|kind| (kind, name.clone())),
            );
        }
    }

    fn wanted(&self, (kind, name): &ChildId) -> Option<&Value> {
        self.children
            .iter()
            .find(|(other, child)| other == kind && child.name() == name)
            .map(|(_, child)| child)
    }

    /// The observed children that the plan has no place for. One stays while it may be serving in
    /// place of what could not be written. An autoscaler never does: KEDA refuses to start beside
    /// one. Nor do the mesh's children, which are independent of each other.
    pub fn unwanted<'a>(
        &'a self,
        observed: &'a Observed,
    ) -> impl Iterator<Item = (&'a ChildId, &'a Value)> {
        let wanted = |id: &ChildId| self.wanted(id).is_some();
        let scales = |kind: Kind| {
            matches!(
                kind,
                Kind::Autoscaler | Kind::ScaledObject | Kind::Collector
            )
        };
        let routes = references::is_route;
        let stands_in = move |kind: Kind| {
            !scales(kind)
                && observed
                    .failures
                    .keys()
                    .any(|id| wanted(id) && !scales(id.0) && (routes(kind) || !routes(id.0)))
        };
        observed.children.iter().filter(move |(id, live)| {
            !wanted(id)
                && (!stands_in(id.0) || drift::is_of_mesh(live))
                && !self.held.contains(id)
                && !live.is_terminating()
        })
    }
}

/// The function that plans a service, or a graph.
pub fn planner(kind: Kind) -> fn(&Value, &Observed, Context<'_>) -> Plan {
    if kind == Kind::InferenceGraph {
        graph::plan
    } else {
        service::plan
    }
}

pub fn missing_api(kind: Kind) -> Verdict {
    if kind == Kind::KnativeService {
        let message = "Knative Serving is not installed; install it, or create this object anew \
                       with the annotation serving.kserve.io/deploymentMode: Standard";
        return Verdict::no(KNATIVE_MISSING, message);
    }
    Verdict::no(
        "APINotInstalled",
        &format!(
            "The {kind} cannot be made, since {} is not served; install {}",
            kind.resource(),
            kind.provider()
        ),
    )
}

/// A child with its owner and no spec yet. Empty labels and annotations are left out.
fn child(kind: Kind, name: &str, owner: &Value, labels: &Value, annotations: &Value) -> Value {
    let mut metadata = json!({"name": name, "namespace": owner.namespace()});
    metadata.set("ownerReferences", [owner_reference(owner)]);
    marks(&mut metadata, labels, annotations);
    let mut child = json!({"apiVersion": kind.api_version(), "kind": kind.name()});
    child.set("metadata", metadata);
    child
}

pub fn marks(metadata: &mut Value, labels: &Value, annotations: &Value) {
    for (key, map) in [("labels", labels), ("annotations", annotations)] {
        if map.entries().next().is_some() {
            metadata.set(key, map.clone());
        }
    }
}

fn owner_reference(owner: &Value) -> Value {
    json!({
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner.name(),
        "uid": owner["metadata"]["uid"],
        "controller": true,
        "blockOwnerDeletion": true,
    })
}

/// Later maps win.
pub fn union(maps: &[&Value]) -> Value {
    let mut all = json!({});
    maps.iter().for_each(|map| all.extend_with(map));
    all
}

#[cfg(test)]
mod tests;
