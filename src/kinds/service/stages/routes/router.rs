//! The inputs and the result of planning a service's routes, shared by Standard and Knative mode.

use super::super::{health::Health, input::PlanInput, resolution::Resolution};
use crate::{
    kinds::service::routes::routing::Routing,
    object::{Kind, Obstacle},
    plan::{ChildKind, Event, Plan, Verdict, claims::Contest},
};
use serde_json::Value;
use std::collections::BTreeSet;

pub struct Routes {
    /// A partial plan, with only the children that this stage wants, holds or withdraws.
    pub wanted: Plan,
    /// The verdict of the `IngressReady` condition.
    pub verdict: Verdict,
    /// Why a route could not be written.
    pub failure: Option<Verdict>,
    pub obstacle: Option<Obstacle>,
    /// The URLs for the status, or `None` to leave the stored ones as they are.
    pub urls: Option<Urls>,
    pub event: Option<Event>,
    /// Which of its hosts and paths the service gets, and which it loses to others.
    pub contest: Contest,
    /// Why the service is published less widely than it otherwise would be.
    pub remark: Option<Verdict>,
}

pub struct Urls {
    /// The URL for `status.url`. Where there is no route, it is the address inside the cluster.
    pub public: String,
    /// The URL at which the service is called from inside the cluster.
    pub address: String,
    /// The URL at which Knative publishes the component that requests reach first.
    pub entry: Option<String>,
}

pub struct Router<'a> {
    pub input: PlanInput<'a>,
    pub resolution: &'a Resolution,
    pub routing: Routing<'a>,
    pub health: &'a Health<'a>,
    /// Whether the pods are left as they run, so that no route may be pointed at other backends.
    pub is_paused: bool,
    pub routes: Routes,
}

impl Router<'_> {
    pub fn want(&mut self, kind: Kind, child: Value) {
        let Routing { observed, cx, .. } = self.routing;
        let failure = self.routes.wanted.want(vec![(kind, child)], observed, cx);
        self.routes.failure = self.routes.failure.take().or(failure);
    }

    /// Keeps a route from being pruned.
    pub fn hold(&mut self, kind: Kind, name: &str) {
        self.routes.wanted.held.push((kind, name.to_owned()));
    }
}

pub fn backends(kind: Kind, route: &Value) -> BTreeSet<(Kind, String)> {
    ChildKind::of(kind).targets(route).into_iter().collect()
}
