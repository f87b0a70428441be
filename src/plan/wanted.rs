//! The plan: the children that a parent should have, and so the live children that are to be
//! pruned.

use super::{
    child_kinds::ChildKind,
    conditions::{Conditions, State, Verdict},
    context::Context,
    drift,
    event::Event,
    new_child::{ChildId, missing_api},
    observed::Observed,
    rollout,
};
use crate::{
    json::Json,
    object::{Kind, Obstacle, view::Object},
};
use serde_json::Value;
use std::collections::BTreeSet;

/// A ConfigMap that a plan wants. It is written by name and never pruned, since the role allows no
/// watch on ConfigMaps.
#[derive(Debug)]
pub struct ConfigMap {
    pub object: Value,
    /// Whether only the ConfigMap's existence is wanted, because the TrainedModels decide its data.
    pub create_only: bool,
}

/// A request to the controller for a new key and certificate, since the core makes none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CertificateOrder {
    /// The name of the Secret that is to hold the key and the certificate. The Secret is among the
    /// plan's children, with no data.
    pub secret: String,
    /// The hosts and addresses that the certificate is to be valid for.
    pub names: BTreeSet<String>,
    /// The annotation that is to say when to renew the certificate.
    pub renewal_key: String,
}

/// What should exist for one parent: its children, its status, and the events to send.
#[derive(Debug, Default)]
pub struct Plan {
    pub children: Vec<(Kind, Value)>,
    /// The children to leave as they are. Any other child that is owned and not wanted is pruned.
    pub held: Vec<ChildId>,
    /// The routes to delete, and the Knative Services to make private, before anything else is done.
    pub withdrawn: BTreeSet<ChildId>,
    pub config_maps: Vec<ConfigMap>,
    pub certificate: Option<CertificateOrder>,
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

    /// Returns a plan that leaves the object's status and its children as they are.
    pub(crate) fn unchanged(object: &Value, observed: &Observed) -> Plan {
        let mut plan = Plan {
            status: Object::of(object).status().json().clone(),
            ..Plan::default()
        };
        plan.hold_all(observed);
        plan
    }

    /// Returns the plan for an object that is too large to read. The status reports the obstacle,
    /// and the object's children stay as they are.
    pub(crate) fn unread(object: &Value, obstacle: Obstacle, observed: &Observed) -> Plan {
        let mut plan = Plan::unchanged(object, observed);
        let mut conditions = Conditions::stored(&plan.status);
        let state = if conditions.get("Ready").is_true() {
            State::True
        } else {
            State::False
        };
        conditions.set("Ready", Verdict::from(&obstacle).with_state(state));
        if !rollout::has_served(Object::of(object)) {
            conditions.set(rollout::LATEST, Verdict::from(&obstacle));
        }
        conditions.write(&mut plan.status, &observed.now);
        plan.obstacle = Some(obstacle);
        plan
    }

    /// Sets the status's `observedGeneration`, unless a transient fault kept a child from being
    /// written: the edit has then yet to reach the children.
    pub(crate) fn acknowledge(&mut self, object: &Value, observed: &Observed) {
        if !observed.is_set_back() {
            self.status
                .set_some("observedGeneration", Object::of(object).generation());
        }
    }

    /// Holds every live child, so that none is pruned.
    pub fn hold_all(&mut self, observed: &Observed) {
        self.held.extend(observed.children.keys().cloned());
    }

    /// Returns the wanted children, each after the siblings that it names.
    pub(crate) fn in_writing_order(&self) -> Vec<&(Kind, Value)> {
        let mut all: Vec<_> = self.children.iter().collect();
        all.sort_by_key(|(kind, _)| ChildKind::of(*kind).rank());
        all
    }

    /// Holds every workload that a route will still send requests to, unless its user has `stopped`
    /// it.
    pub(crate) fn hold_backends(&mut self, observed: &Observed, stopped: &[&str]) {
        let leaving: Vec<&ChildId> = self.unwanted(observed).map(|(id, _)| id).collect();
        if leaving.is_empty() {
            return;
        }
        let stays = |(id, route): &(&ChildId, &Value)| {
            ChildKind::of(id.0).is_route() && !leaving.contains(id) && !route.is_terminating()
        };
        let mut backends = BTreeSet::new();
        for (id, live) in observed.children.iter().filter(stays) {
            let rewritten = if observed.failures.contains_key(id) {
                None
            } else {
                self.wanted(id)
            };
            backends.extend(
                ChildKind::of(id.0)
                    .targets(rewritten.unwrap_or(live))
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

    /// Returns the certificate order that must be filled before this child can be written, if any.
    pub fn order_for(&self, kind: Kind, child: &Value) -> Option<&CertificateOrder> {
        let order = self.certificate.as_ref();
        order.filter(|order| kind == Kind::Secret && order.secret == child.name())
    }

    /// Returns the child of this kind and name as the plan wants it, if the plan has it.
    pub(crate) fn wanted(&self, (kind, name): &ChildId) -> Option<&Value> {
        self.children
            .iter()
            .find(|(other, child)| other == kind && child.name() == name)
            .map(|(_, child)| child)
    }

    /// Returns the live children that the plan neither wants nor holds, which are to be deleted. A
    /// child stays while it may be serving in place of a child that could not be written. That
    /// never keeps an autoscaler, since KEDA refuses to start beside another autoscaler, nor
    /// ModelMesh's children, which are independent of each other.
    pub fn unwanted<'a>(
        &'a self,
        observed: &'a Observed,
    ) -> impl Iterator<Item = (&'a ChildId, &'a Value)> {
        let wanted = |id: &ChildId| self.wanted(id).is_some();
        let is_auxiliary = |kind: Kind| ChildKind::of(kind).is_auxiliary();
        let routes = |kind: Kind| ChildKind::of(kind).is_route();
        let stands_in = move |kind: Kind| {
            !is_auxiliary(kind)
                && observed
                    .failures
                    .keys()
                    .any(|id| wanted(id) && !is_auxiliary(id.0) && (routes(kind) || !routes(id.0)))
        };
        observed.children.iter().filter(move |(id, live)| {
            let is_withdrawn = routes(id.0) && self.withdrawn.contains(id);
            let has_place = wanted(id)
                || (stands_in(id.0) && !drift::is_of_mesh(live))
                || self.held.contains(id);
            (is_withdrawn || !has_place) && !live.is_terminating()
        })
    }
}
