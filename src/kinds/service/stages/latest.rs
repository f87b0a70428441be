//! Works out whether a service's current generation is serving, from the state of its components,
//! canaries and routes.

use super::{
    health::Health, input::PlanInput, resolution::Resolution, routes::Routes, workloads::Workloads,
};
use crate::{
    object::{Kind, keys, reasons, service::Role, view::Deployment},
    plan::{State, Verdict, readiness, rollout},
};

pub fn of(
    input: PlanInput<'_>,
    resolution: &Resolution,
    workloads: &Workloads,
    health: &Health<'_>,
    routes: &Routes,
) -> Verdict {
    if let Some(failure) = workloads.failure.as_ref().or(routes.failure.as_ref()) {
        return failure.clone();
    }
    // A component that its user has stopped holds nothing back, unless it is the predictor.
    let counts = |role: &Role, verdict: &Verdict| {
        *role == Role::Predictor || verdict.reason != reasons::STOPPED
    };
    let components = health.components.iter();
    let components = components.filter(|(role, one)| counts(role, &one.rollout.verdict));
    let of_components = components.map(|(_, one)| one.rollout.verdict.clone());
    let of_canaries = health.canaries.iter().map(|canary| canary.latest.clone());
    let pods = Verdict::worst(of_components.chain(of_canaries));
    let has_served = pods.is_true() && rollout::has_served(*input.service);
    match workloads.obstacle.as_ref().or(routes.obstacle.as_ref()) {
        Some(obstacle) if !has_served => rollout::hindered(obstacle),
        None if resolution.is_frozen && is_edit_held(input) => {
            let message = format!(
                "The annotation {} holds back the latest edit; remove it to roll the edit out",
                keys::DISABLE_AUTO_UPDATE
            );
            Verdict::no(reasons::AUTO_UPDATE_DISABLED, &message)
        }
        _ if !pods.is_true() => pods,
        _ => asleep(input, workloads, health).unwrap_or_else(|| routed(input, &routes.verdict)),
    }
}

fn is_edit_held(input: PlanInput<'_>) -> bool {
    let stored = Verdict::find(input.service.status().json(), rollout::LATEST);
    stored.is_some_and(|it| it.reason == reasons::AUTO_UPDATE_DISABLED || input.service.is_unseen())
}

/// Returns the scaler's fault for a component that is scaled to zero and that KEDA cannot wake.
fn asleep(input: PlanInput<'_>, workloads: &Workloads, health: &Health<'_>) -> Option<Verdict> {
    workloads.components.iter().find_map(|work| {
        let live = input.observed.get(Kind::Deployment, &work.name)?;
        let fault = health.components.get(&work.role)?.scaler_fault.clone();
        Deployment::of(live).is_scaled_to_zero().then_some(fault?)
    })
}

/// Returns whether the routes serve the service's current generation. `ready` is the verdict of
/// `IngressReady`.
fn routed(input: PlanInput<'_>, ready: &Verdict) -> Verdict {
    if ready.reason == reasons::PARENT_STATUS_NOT_AVAILABLE {
        return ready.with_state(State::Unknown);
    }
    if !ready.is_true() {
        return ready.clone();
    }
    let mut children = input.observed.children.iter();
    let unseen = children
        .find(|((kind, _), live)| *kind == Kind::HttpRoute && readiness::is_route_unseen(live));
    unseen.map_or_else(Verdict::yes, |((_, name), _)| {
        rollout::under_way(&format!("the Gateway to accept the new version of {name}"))
    })
}
