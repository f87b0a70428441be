//! From an object to its children and status.
//!
//! A plan is a function of the object, the config, the facts and the children as last seen. The controller applies
//! it and plans again until nothing is left to write, so a route that waits for a workload needs no state of its own.

pub mod drift;
mod gateway;
pub mod graph;
mod hosts;
mod ingress;
mod istio;
mod knative;
mod multinode;
mod predictor;
pub mod resolve;
mod routing;
mod scaling;
pub mod service;
mod standard;
pub mod trained_model;

pub use hosts::public_host;

use crate::{
    api::{Facts, Json, Kind, findings::Obstacle},
    config::Config,
    status::{Conditions, Event, KNATIVE_MISSING, State, Verdict},
};
use serde_json::{Value, json};
use std::collections::BTreeMap;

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
    /// The children that could not be written, and why.
    pub failures: BTreeMap<ChildId, Verdict>,
    /// In RFC 3339.
    pub now: String,
}

impl Observed {
    /// The reason for a failure to delete a child that is no longer wanted.
    pub const NOT_DELETED: &str = "ChildNotDeleted";

    fn undeletable(&self) -> Option<&Verdict> {
        self.failures.values().find(|failure| failure.reason == Observed::NOT_DELETED)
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
    /// In the order in which to write them.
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
    pub fn want(&mut self, children: Vec<(Kind, Value)>, observed: &Observed, cx: Context<'_>) -> Option<Verdict> {
        let mut failure = None;
        for (kind, child) in children {
            if cx.facts.catalog().lacks(kind) {
                failure.get_or_insert_with(|| missing_api(kind));
                continue;
            }
            failure = failure.or_else(|| observed.failures.get(&(kind, child.name().to_owned())).cloned());
            self.children.push((kind, child));
        }
        failure
    }

    /// For an object that is too large to read. Whatever runs for it stays as it is.
    fn unread(object: &Value, obstacle: Obstacle, observed: &Observed) -> Plan {
        let mut plan = Plan { status: object["status"].clone(), ..Plan::default() };
        let mut conditions = Conditions::default();
        for condition in object["status"]["conditions"].items() {
            conditions.set(condition["type"].text(), Verdict::read(condition));
        }
        let state = if conditions.get("Ready").is_true() { State::True } else { State::False };
        conditions.set("Ready", Verdict { state, ..Verdict::from(&obstacle) });
        conditions.write(&mut plan.status, &observed.now);
        plan.obstacle = Some(obstacle);
        plan.hold_all(observed);
        plan
    }

    pub fn hold_all(&mut self, observed: &Observed) {
        self.held.extend(observed.children.keys().cloned());
    }

    /// The observed children that the plan has no place for. One stays while it may be serving in place of what could
    /// not be written. An autoscaler never does: KEDA refuses to start beside one. Nor do the mesh's
    /// children, which are independent of each other.
    pub fn unwanted<'a>(&'a self, observed: &'a Observed) -> impl Iterator<Item = (&'a ChildId, &'a Value)> {
        let wanted = |id: &ChildId| self.children.iter().any(|(kind, child)| *kind == id.0 && child.name() == id.1);
        let scales = |kind: Kind| matches!(kind, Kind::Autoscaler | Kind::ScaledObject | Kind::Collector);
        let routes = |kind: Kind| matches!(kind, Kind::Ingress | Kind::HttpRoute | Kind::VirtualService);
        let stands_in = move |kind: Kind| {
            !scales(kind)
                && observed.failures.keys().any(|id| wanted(id) && !scales(id.0) && (routes(kind) || !routes(id.0)))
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
    if kind == Kind::InferenceGraph { graph::plan } else { service::plan }
}

pub fn missing_api(kind: Kind) -> Verdict {
    if kind == Kind::KnativeService {
        let message = "Knative Serving is not installed; install it, or create this object anew with the annotation \
                       serving.kserve.io/deploymentMode: Standard";
        return Verdict::no(KNATIVE_MISSING, message);
    }
    Verdict::no(
        "APINotInstalled",
        &format!("The {kind} cannot be made, since {} is not served; install {}", kind.resource(), kind.provider()),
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
