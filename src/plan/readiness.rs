//! What a Deployment, a Knative Service or an HTTPRoute says of itself.

use super::conditions::{State, Verdict};
use crate::{
    json::Json,
    object::{
        reasons,
        view::{
            ComponentStatus, Deployment, GatewayStatus, HttpRoute, KnativeStatus, Object,
            RouteTarget, TrafficTarget,
        },
    },
};
use serde_json::Value;

pub fn not_created(what: &str) -> Verdict {
    Verdict::waiting(
        reasons::NOT_CREATED,
        &format!("Waiting for {what} to be created"),
    )
}

pub fn deployment(name: &str, live: Option<&Value>) -> Verdict {
    let Some(live) = live else {
        return not_created(&format!("the Deployment {name}"));
    };
    let find = |kind, state| {
        Verdict::find(Object::of(live).status().json(), kind)
            .filter(|verdict| verdict.state == state)
    };
    let fault = find("ReplicaFailure", State::True)
        .or(find("Available", State::False))
        .or(find("Progressing", State::False).filter(|stalled| !stalled.message.is_empty()));
    let rolled_out = find("Progressing", State::True)
        .filter(|progress| progress.reason == "NewReplicaSetAvailable");
    match (fault, rolled_out.or(find("Available", State::True))) {
        (Some(fault), _) => Verdict::no(
            &fault.reason,
            &format!("The Deployment {name}: {}", fault.message),
        ),
        (None, Some(ready)) => Verdict::new(State::True, &ready.reason, ""),
        (None, None) => Verdict::waiting(
            reasons::ROLLING_OUT,
            &format!("Waiting for the pods of the Deployment {name}"),
        ),
    }
}

/// Whether no pod of an earlier template is left.
pub fn is_rolled_out(live: &Value) -> bool {
    let status = Deployment::of(live).status();
    Object::of(live).is_observed() && status.updated_replicas().get() == status.replicas().get()
}

/// One of a Knative Service's conditions.
pub fn knative(name: &str, live: Option<&Value>, kind: &str) -> Verdict {
    let Some(live) = live else {
        return not_created(&format!("the Knative Service {name}"));
    };
    match Verdict::find(Object::of(live).status().json(), kind).unwrap_or_default() {
        verdict if verdict.is_true() || !verdict.message.is_empty() => verdict,
        verdict => {
            let reason = if verdict.reason.is_empty() {
                reasons::ROLLING_OUT
            } else {
                &verdict.reason
            };
            Verdict::new(
                verdict.state,
                reason,
                &format!("Waiting for the Knative Service {name}"),
            )
        }
    }
}

/// Moves a component's revisions, traffic and URLs along with its Knative Service's status.
pub fn follow_revisions(component: &mut Value, knative: &Value) {
    let knative = KnativeStatus::of(knative);
    let ready = knative.latest_ready_revision_name().get();
    let created = knative.latest_created_revision_name().get();
    let serving = || {
        knative
            .traffic()
            .iter()
            .filter(|target| target.revision_name().get() == ready)
    };
    let share = |target: TrafficTarget<'_>| target.percent().get().unwrap_or(0);
    if let Some(latest) = serving().find(|target| target.latest_revision().is_on()) {
        let before = ComponentStatus::of(component);
        let rolled_out = before.latest_rolled_out_revision().get().map(str::to_owned);
        let is_rolled_out = rolled_out.as_deref() == ready;
        if !is_rolled_out && share(latest) == 100 {
            component.unset("previousRolledoutRevision");
            component.set_some("previousRolledoutRevision", rolled_out);
            component.set_some("latestRolledoutRevision", ready);
        } else if is_rolled_out
            && ready == created
            && share(latest) < 100
            && serving().map(share).sum::<i64>() == 100
        {
            // A share was set on a revision that is fully out. The rest of the traffic goes back to
            // the one before.
            let previous = before.previous_rolled_out_revision().json().clone();
            component.set_some("latestRolledoutRevision", previous);
        }
    }
    for (key, value) in [
        ("latestReadyRevision", ready.into()),
        ("latestCreatedRevision", created.into()),
        ("traffic", knative.traffic().json().clone()),
    ] {
        component.unset(key);
        component.set_some(key, value);
    }
    if Verdict::ready(knative.json()).is_true() {
        component.set_some("url", knative.url().get());
        component.set_some("address", knative.address().json().clone());
    }
}

pub fn http_route(name: &str, live: Option<&Value>) -> Verdict {
    let Some(live) = live else {
        return not_created(&format!("the HTTPRoute {name}"));
    };
    let route = HttpRoute::of(live);
    // An entry for a Gateway that the route no longer names may stay for ever.
    let is_named = |entry: &GatewayStatus<'_>| {
        let namespace = |target: RouteTarget<'_>| {
            target
                .namespace()
                .filled()
                .unwrap_or(route.namespace())
                .to_owned()
        };
        let gateway = entry.parent_ref();
        route.spec().parent_refs().iter().any(|named| {
            named.name().get() == gateway.name().get() && namespace(named) == namespace(gateway)
        })
    };
    let parents = route.status().parents().iter().filter(is_named);
    let all = parents.clone().flat_map(|parent| parent.conditions());
    let mut conditions = all.map(|condition| Verdict::read(condition.json()));
    let mut answers = parents.filter_map(|parent| Verdict::find(parent.json(), "Accepted"));
    let is_accepted = answers.any(|answer| answer.is_true());
    match conditions.find(|verdict| verdict.state == State::False) {
        Some(fault) => Verdict::no(
            &fault.reason,
            &format!("The HTTPRoute {name}: {}", fault.message),
        ),
        None if is_accepted => Verdict::yes(),
        None => Verdict::no(
            reasons::PARENT_STATUS_NOT_AVAILABLE,
            &format!("Waiting for the Gateway to accept the HTTPRoute {name}"),
        ),
    }
}
