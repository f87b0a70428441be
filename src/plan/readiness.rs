//! Reads a child's readiness from its own status, as for a Deployment, a Knative Service or an
//! HTTPRoute.

use super::conditions::{State, Verdict};
use crate::{
    json::Json,
    object::{
        reasons,
        view::{
            ComponentStatus, Condition, Deployment, GatewayStatus, HttpRoute, KnativeStatus,
            Object, RouteTarget, TrafficTarget,
        },
    },
};
use serde_json::Value;

/// Returns the verdict for a child that has not been created yet. `what` names the child.
pub fn not_created(what: &str) -> Verdict {
    Verdict::waiting(
        reasons::NOT_CREATED,
        &format!("Waiting for {what} to be created"),
    )
}

/// The reason that a Deployment's `Progressing` condition has once a roll-out has ended.
pub(super) const ROLLED_OUT: &str = "NewReplicaSetAvailable";

fn condition(deployment: Deployment<'_>, kind: &str, state: State) -> Option<Verdict> {
    Verdict::find(deployment.status().json(), kind).filter(|verdict| verdict.state == state)
}

fn fault_of(name: &str, fault: &Verdict) -> Verdict {
    let message = format!("The Deployment {name}: {}", fault.message);
    Verdict::no(&fault.reason, &message)
}

/// Returns the reason why a Deployment does not get the pods that it wants, if it reports one.
pub(super) fn stall(name: &str, deployment: Deployment<'_>) -> Option<Verdict> {
    let late = condition(deployment, "Progressing", State::False);
    let fault = condition(deployment, "ReplicaFailure", State::True)
        .or(late.filter(|late| !late.message.is_empty()))?;
    Some(fault_of(name, &fault))
}

/// Returns the verdict on whether any version of a Deployment serves, by its own status.
pub fn deployment(name: &str, live: Option<&Value>) -> Verdict {
    let Some(live) = live.map(Deployment::of) else {
        return not_created(&format!("the Deployment {name}"));
    };
    let too_few = condition(live, "Available", State::False).map(|fault| fault_of(name, &fault));
    // While enough pods serve during a roll-out, a stall concerns only pods that are still to come.
    let serves_meanwhile = too_few.is_none() && live.available() > 0 && !live.is_complete();
    let stall = if serves_meanwhile {
        None
    } else {
        stall(name, live)
    };
    let rolled_out = condition(live, "Progressing", State::True)
        .filter(|progress| progress.reason == ROLLED_OUT);
    let ready = rolled_out.or(condition(live, "Available", State::True));
    match (stall.or(too_few), ready) {
        (Some(fault), _) => fault,
        (None, Some(ready)) => Verdict::new(State::True, &ready.reason, ""),
        (None, None) => Verdict::waiting(
            reasons::ROLLING_OUT,
            &format!("Waiting for the pods of the Deployment {name}"),
        ),
    }
}

/// Returns the verdict on whether a LeaderWorkerSet is available, by its own status.
pub(crate) fn leader_worker_set(name: &str, live: Option<&Value>) -> Verdict {
    let Some(live) = live else {
        return not_created(&format!("the LeaderWorkerSet {name}"));
    };
    match Verdict::find(Object::of(live).status().json(), "Available") {
        Some(available) if available.is_true() => Verdict::yes(),
        _ => Verdict::waiting(
            reasons::ROLLING_OUT,
            &format!("Waiting for the pods of the LeaderWorkerSet {name}"),
        ),
    }
}

/// Returns the reason why KEDA cannot scale, if it has given one for a ScaledObject's present spec.
pub(crate) fn scaler_fault(live: &Value) -> Option<Verdict> {
    let scaler = Object::of(live);
    let ready = scaler.status().condition("Ready")?;
    let is_old = scaler.is_unseen() || scaler.is_newer_than(ready.observed_generation());
    (ready.status() == "False" && !is_old).then(|| {
        let words = ready.message().text();
        let message = format!("KEDA cannot scale {}: {words}", scaler.name());
        Verdict::no(reasons::SCALER_FAILING, &message)
    })
}

/// Whether a Deployment has seen its latest spec, and has no pod of an earlier template left.
pub fn is_rolled_out(live: &Value) -> bool {
    let status = Deployment::of(live).status();
    Object::of(live).is_observed() && status.updated_replicas().get() == status.replicas().get()
}

/// Returns the verdict of a Knative Service's condition of type `kind`.
pub fn knative(name: &str, live: Option<&Value>, kind: &str) -> Verdict {
    let Some(live) = live else {
        return not_created(&format!("the Knative Service {name}"));
    };
    // If the status is for an earlier spec, only a true condition counts: what served goes on
    // serving, but the edit may have mended a fault.
    let said = Verdict::find(Object::of(live).status().json(), kind)
        .filter(|verdict| verdict.is_true() || !Object::of(live).is_unseen());
    match said.unwrap_or_default() {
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

/// Updates the revisions, traffic and URLs in a component's status from its Knative Service's
/// status.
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

/// Returns the conditions from the Gateways in a route's `parentRefs`. The route's status may keep
/// an entry for ever after its Gateway has left `parentRefs`, so such entries are skipped.
fn answers(route: HttpRoute<'_>) -> impl Iterator<Item = Condition<'_>> {
    let namespace = move |target: RouteTarget<'_>| {
        let own = target.namespace().filled();
        own.unwrap_or(route.namespace()).to_owned()
    };
    let is_named = move |entry: &GatewayStatus<'_>| {
        let gateway = entry.parent_ref();
        route.spec().parent_refs().iter().any(|named| {
            named.name().get() == gateway.name().get() && namespace(named) == namespace(gateway)
        })
    };
    let parents = route.status().parents().iter().filter(is_named);
    parents.flat_map(|parent| parent.conditions())
}

/// Whether a Gateway has answered only for an earlier version of a route.
pub(crate) fn is_route_unseen(live: &Value) -> bool {
    let route = HttpRoute::of(live);
    let mut accepted = answers(route).filter(|answer| answer.r#type() == "Accepted");
    accepted.any(|answer| route.is_newer_than(answer.observed_generation()))
}

/// Returns the verdict on whether a Gateway has accepted an HTTPRoute, and none reports a fault.
pub fn http_route(name: &str, live: Option<&Value>) -> Verdict {
    let Some(route) = live.map(HttpRoute::of) else {
        return not_created(&format!("the HTTPRoute {name}"));
    };
    let is_accepted =
        answers(route).any(|answer| answer.r#type() == "Accepted" && answer.status() == "True");
    let mut current = answers(route).filter(|it| !route.is_newer_than(it.observed_generation()));
    match current.find(|answer| answer.status() == "False") {
        Some(fault) => Verdict::no(
            fault.reason().text(),
            &format!("The HTTPRoute {name}: {}", fault.message().text()),
        ),
        None if is_accepted => Verdict::yes(),
        None => Verdict::no(
            reasons::PARENT_STATUS_NOT_AVAILABLE,
            &format!("Waiting for the Gateway to accept the HTTPRoute {name}"),
        ),
    }
}
