//! Routing groups: LLMInferenceServices that split the requests for one model by weight. Each
//! member's HTTPRoute has all the members as backends.

use super::route::is_pool;
use crate::{
    json::{Json, only, size::Size},
    kinds::llm::{
        conditions::GROUP,
        input::PlanInput,
        names,
        view::{Llm, Replicas},
    },
    object::{
        Kind, Obstacle, reasons,
        view::{HttpRoute, HttpRouteRule, RouteTarget},
    },
    plan::{Conditions, Context, Verdict},
};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// The longest time that a service's deletion waits for the other members of its routing group to
/// drop it from their routes. Without a limit, a member that cannot be reconciled would block it.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(2);

pub struct Group {
    name: String,
    members: Vec<Member>,
    /// The names of the group's services that serve other models, and so get no share.
    pub outsiders: Vec<String>,
}

struct Member {
    name: String,
    weight: i64,
    is_stopped: bool,
    backend: Value,
}

/// Returns the names of the models that a member of a routing group serves, without the prefix
/// `publishers/NAMESPACE/models/`.
fn models(member: Llm<'_>) -> BTreeSet<&str> {
    let prefix = names::published(member.namespace(), "");
    let served = member
        .status()
        .addresses()
        .iter()
        .flat_map(|it| it.models());
    let plain = served.map(|it| it.name().text());
    let served = BTreeSet::from_iter(plain.map(|it| it.strip_prefix(&prefix).unwrap_or(it)));
    if served.is_empty() {
        member.spec().model().names(member.name()).collect()
    } else {
        served
    }
}

/// Whether a member of a routing group can take requests. A member counts even while its Gateway
/// has yet to see an edit of its route. Otherwise members would keep dropping each other as
/// backends.
fn is_routable(member: Llm<'_>) -> bool {
    let router = Verdict::find(member.status().json(), "RouterReady").unwrap_or_default();
    let workloads = member.status().workloads();
    let has_pods = |it: Replicas<'_>| it.ready().get() > Some(0);
    let others = [workloads.prefill(), workloads.scheduler()].into_iter();
    (router.is_true() || router.reason == reasons::ROLLING_OUT)
        && has_pods(workloads.primary())
        && others.filter_map(Replicas::if_set).all(has_pods)
}

fn backend(member: Llm<'_>) -> Value {
    let reported = member.status().router().scheduler().pool();
    let mut backend = match member.spec().scheduler().foreign_pool() {
        Some(name) => {
            let kind = Kind::AlphaInferencePool;
            json!({"group": kind.group(), "kind": kind.name(), "name": name})
        }
        None if reported.is_set() => only(reported.json(), &["group", "kind", "name"]),
        None => json!({"group": "", "kind": "Service", "name": names::service(member.name())}),
    };
    backend.set("port", names::PORT);
    backend
}

impl Group {
    pub fn of(input: PlanInput<'_>) -> Option<Group> {
        let name = input.spec.router().route().group().get()?;
        let mut all = input
            .cx
            .facts
            .members(Kind::LlmService, input.namespace(), name);
        all.retain(|other| other.name() != input.name() && !other.is_terminating());
        let others = all.iter().map(|other| Llm::of(other));
        let others = others.filter(|other| other.is_stopped() || is_routable(*other));
        let served = BTreeSet::from_iter(input.spec.model().names(input.name()));
        let (mut alike, unlike): (Vec<_>, Vec<_>) = others.partition(|it| models(*it) == served);
        alike.push(input.service);
        alike.sort_by_key(|member| member.name());
        let member = |one: Llm<'_>| {
            let spec = if one.name() == input.name() {
                input.spec
            } else {
                one.spec()
            };
            Member {
                name: one.name().to_owned(),
                weight: spec.router().route().weight().get().unwrap_or(0),
                is_stopped: one.is_stopped(),
                backend: backend(one),
            }
        };
        Some(Group {
            name: name.to_owned(),
            members: alike.into_iter().map(member).collect(),
            outsiders: unlike.iter().map(|it| it.name().to_owned()).collect(),
        })
    }

    /// In each rule that sends requests to the service's own backend, replaces the backends with
    /// all members of the routing group, by weight. Rules for paths under `/NAMESPACE/NAME/` are
    /// left alone.
    pub fn share(&self, route: &mut Value, input: PlanInput<'_>) -> Result<(), Obstacle> {
        let shares = Value::from_iter(self.members.iter().map(Member::share));
        let own_path = format!("/{}/{}/", input.namespace(), input.name());
        let (pool, service) = (input.pool(), names::service(input.name()));
        let is_own_backend = |it: RouteTarget<'_>| {
            if is_pool(it) {
                it.name() == &pool
            } else {
                it.name() == &service
            }
        };
        for rule in route.at("spec").each("rules") {
            let given = HttpRouteRule::of(rule);
            let mut paths = given.matches().iter().map(|it| it.path().value().text());
            let is_own = paths.any(|path| format!("{path}/").starts_with(&own_path));
            if !is_own && given.backend_refs().iter().any(is_own_backend) {
                input.spend(Size::of(&shares))?;
                rule.set("backendRefs", shares.clone());
            }
        }
        Ok(())
    }

    pub fn status(&self) -> Value {
        let entry = |member: &Member| {
            let Member {
                name,
                weight,
                backend,
                ..
            } = member;
            let mut entry = json!({"name": name, "weight": weight, "backendRef": backend});
            entry.set_some("stopped", member.is_stopped.then_some(true));
            entry
        };
        json!({"name": self.name, "members": Value::from_iter(self.members.iter().map(entry))})
    }
}

impl Member {
    fn share(&self) -> Value {
        let mut backend = self.backend.clone();
        backend.set("weight", if self.is_stopped { 0 } else { self.weight });
        backend
    }
}

/// Returns the status to write while a service's deletion must wait, or `None` once it may go on.
/// The deletion waits, for at most `LONGEST_WAIT`, while another member of the service's routing
/// group still has the service as a backend of its route.
pub fn deletion_blocker(service: &Value, now: &str, cx: Context<'_>) -> Option<Value> {
    let service = Llm::of(service);
    let namespace = service.namespace();
    let since: Timestamp = service
        .metadata()
        .deletion_timestamp()
        .text()
        .parse()
        .ok()?;
    now.parse::<Timestamp>()
        .ok()
        .filter(|now| now.duration_since(since) < LONGEST_WAIT)?;
    let own = [names::pool(service.name()), names::service(service.name())];
    let sends = |other: &Value| {
        let route = cx
            .facts
            .object(Kind::HttpRoute, namespace, &names::route(other.name()));
        let rules = route
            .known()
            .into_iter()
            .flat_map(|it| HttpRoute::of(it).spec().rules());
        let mut backends = rules.flat_map(HttpRouteRule::backend_refs);
        backends.any(|backend| own.iter().any(|name| backend.name() == name))
    };
    let others = cx
        .facts
        .members(Kind::LlmService, namespace, service.group()?);
    let other = others.iter().find(|it| !it.is_terminating() && sends(it))?;
    let message = format!(
        "Waiting for the route of {} to drop this service",
        other.name()
    );
    let mut status = service.status().json().clone();
    let mut conditions = Conditions::stored(&status);
    conditions.set(GROUP, Verdict::no(reasons::FINALIZATION_PENDING, &message));
    conditions.write(&mut status, now);
    Some(status)
}
