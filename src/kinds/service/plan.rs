//! The plan for an InferenceService: its stages, put together.

use super::stages::{
    health,
    input::PlanInput,
    resolution, routes,
    status::{self, Summary},
    workloads,
};
use crate::{
    object::{Kind, Mode, Obstacle, is_private, outline, reasons, view::InferenceService},
    plan::{
        Conditions, Context, Event, Observed, Plan, Verdict,
        child_kinds::BUDGET_READY,
        event::{self, events},
        missing_api,
    },
    workload::exposure,
};
use serde_json::Value;

/// Whether the ModelMesh controller does all the work for this service, as it does in ModelMesh
/// mode when there is no transformer.
pub fn is_left_to_mesh(service: &Value, mode: Mode) -> bool {
    mode == Mode::ModelMesh
        && InferenceService::of(service)
            .spec()
            .transformer()
            .is_missing()
}

pub fn plan(service: &Value, observed: &Observed, cx: Context<'_>) -> Plan {
    let mut plan = by_state(service, observed, cx);
    if is_private(InferenceService::of(service).labels().json()) {
        plan.withdraw_all(observed);
    }
    plan
}

fn by_state(service: &Value, observed: &Observed, cx: Context<'_>) -> Plan {
    if let Some(obstacle) = outline::obstacle(service) {
        return Plan::unread(service, obstacle, observed);
    }
    let mode = cx.config.mode_of(service);
    let input = PlanInput::new(
        service,
        mode.clone().unwrap_or(Mode::Standard),
        observed,
        cx,
    );
    match mode {
        Err(obstacle) => without_mode(input, obstacle),
        Ok(mode) if is_left_to_mesh(service, mode) => left_to_mesh(input),
        Ok(_) if input.is_stopped() => stopped(input),
        Ok(Mode::Knative) if cx.facts.catalog().lacks(Kind::KnativeService) => {
            without_knative(input)
        }
        Ok(_) => running(input),
    }
}

fn running(input: PlanInput<'_>) -> Plan {
    let resolution = resolution::of(input);
    let workloads = workloads::plan(input, &resolution);
    let health = health::of(input, &workloads);
    let routes = routes::plan(input, &resolution, &workloads, &health);
    let summary = status::of(input, &resolution, &workloads, &health, &routes);

    let was_refused = input.stored(BUDGET_READY).is_false();
    let refusal = if was_refused {
        None
    } else {
        workloads.budget_fault()
    };
    let refusal = refusal.map(|fault| Event::warning(&fault.reason, &fault.message));

    let mut plan = workloads.wanted;
    plan.children.extend(routes.wanted.children);
    plan.held.extend(routes.wanted.held);
    plan.withdrawn.extend(routes.wanted.withdrawn);
    plan.config_maps = resolution.config_maps;
    plan.obstacle = workloads.obstacle.or(routes.obstacle);
    plan.events.extend(routes.event.into_iter().chain(refusal));
    if resolution.is_frozen || plan.obstacle.is_some() {
        plan.hold_all(input.observed);
    }
    let stopped = workloads
        .components
        .iter()
        .filter(|work| matches!(work.outcome, workloads::Outcome::Stopped));
    plan.hold_backends(
        input.observed,
        &Vec::from_iter(stopped.map(|work| work.name.as_str())),
    );
    finish(input, plan, summary, workloads.failure.or(routes.failure))
}

fn stopped(input: PlanInput<'_>) -> Plan {
    let resolution = resolution::of(input);
    let summary = status::stopped(input, &resolution);
    let plan = Plan {
        config_maps: resolution.config_maps,
        ..Plan::default()
    };
    finish(input, plan, summary, resolution.failure)
}

fn without_mode(input: PlanInput<'_>, obstacle: Obstacle) -> Plan {
    let mut plan = Plan::unchanged(input.service.json(), input.observed);
    let summary = Summary {
        status: plan.status.take(),
        conditions: Conditions::default(),
    };
    let summary = summary.halt(input, &Verdict::from(&obstacle));
    plan.obstacle = Some(obstacle);
    finish(input, plan, summary, None)
}

fn without_knative(input: PlanInput<'_>) -> Plan {
    let plan = Plan::unchanged(input.service.json(), input.observed);
    let summary = Summary::begin(input).halt(input, &missing_api(Kind::KnativeService));
    finish(input, plan, summary, None)
}

/// Plans a service whose status the ModelMesh controller writes. Until that controller first writes
/// the status, `Ready` says that the service is waiting for it.
fn left_to_mesh(input: PlanInput<'_>) -> Plan {
    let Summary {
        mut status,
        mut conditions,
    } = Summary::begin(input);
    if Verdict::find(&status, "Ready").is_none() {
        let message = "Waiting for the ModelMesh controller";
        conditions.set("Ready", Verdict::waiting(reasons::MODEL_MESH, message));
        conditions.write(&mut status, &input.observed.now);
    }
    Plan {
        status,
        ..Plan::default()
    }
}

/// Gives the plan its status, and the events that follow from that. `failure` says why a child
/// could not be written.
fn finish(
    input: PlanInput<'_>,
    mut plan: Plan,
    summary: Summary,
    failure: Option<Verdict>,
) -> Plan {
    let Summary {
        mut status,
        mut conditions,
    } = summary;
    let remark = input.observed.remark();
    if let Some(remark) = remark {
        conditions.set("Ready", remark.with_state(conditions.get("Ready").state));
    }
    let hindered = failure.is_some() || plan.obstacle.is_some() || remark.is_some();
    let kind = Kind::InferenceService.name();
    plan.events.extend(events(
        kind,
        &input.stored("Ready"),
        &conditions.get("Ready"),
        hindered,
    ));
    conditions.write(&mut status, &input.observed.now);
    event::add_failure(&mut plan.events, input.service.status().json(), &status);
    exposure::note_inherited(&mut status, input.service.json(), input.observed);
    plan.status = status;
    plan.acknowledge(input.service.json(), input.observed);
    plan
}
