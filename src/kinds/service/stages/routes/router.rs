//! What the routes of both modes are planned with, and what comes of that.

use super::super::{health::Health, input::PlanInput, resolution::Resolution};
use crate::{
    kinds::service::routes::routing::Routing,
    object::{Kind, Obstacle},
    plan::{ChildKind, Event, Plan, Verdict, claims::Contest},
};
use serde_json::Value;
use std::collections::BTreeSet;

pub struct Routes {
    /// Only its children, and those that it holds or withdraws.
    pub wanted: Plan,
    /// `IngressReady`.
    pub verdict: Verdict,
    /// A route that could not be written.
    pub failure: Option<Verdict>,
    pub obstacle: Option<Obstacle>,
    /// `None` leaves those in the status as they are.
    pub urls: Option<Urls>,
    pub event: Option<Event>,
    /// Which of its hosts and paths it gets.
    pub contest: Contest,
    /// Why it is published less widely than it would be.
    pub remark: Option<Verdict>,
}

pub struct Urls {
    /// The address, where there is no route.
    pub public: String,
    /// From inside the cluster.
    pub address: String,
    /// Of the component that requests reach first, where Knative publishes it.
    pub entry: Option<String>,
}

pub struct Router<'a> {
    pub input: PlanInput<'a>,
    pub resolution: &'a Resolution,
    pub routing: Routing<'a>,
    pub health: &'a Health<'a>,
    /// The pods are left as they run, so no request may be sent to other ones than now.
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
