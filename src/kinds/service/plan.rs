//! The plan for an InferenceService: its stages, put together.

use super::stages::{
    basis, health, routes,
    scene::Scene,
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

/// Whether another controller does all the work for this service.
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
    let scene = Scene::new(
        service,
        mode.clone().unwrap_or(Mode::Standard),
        observed,
        cx,
    );
    match mode {
        Err(obstacle) => without_mode(scene, obstacle),
        Ok(mode) if is_left_to_mesh(service, mode) => left_to_mesh(scene),
        Ok(_) if scene.is_stopped() => stopped(scene),
        Ok(Mode::Knative) if cx.facts.catalog().lacks(Kind::KnativeService) => {
            without_knative(scene)
        }
        Ok(_) => running(scene),
    }
}

fn running(scene: Scene<'_>) -> Plan {
    let basis = basis::of(scene);
    let workloads = workloads::plan(scene, &basis);
    let health = health::of(scene, &workloads);
    let routes = routes::plan(scene, &basis, &workloads, &health);
    let summary = status::of(scene, &basis, &workloads, &health, &routes);

    let was_refused = scene.stored(BUDGET_READY).is_false();
    let refusal = workloads.budget_fault().filter(|_| !was_refused);
    let refusal = refusal.map(|fault| Event::warning(&fault.reason, &fault.message));

    let mut plan = workloads.wanted;
    plan.children.extend(routes.wanted.children);
    plan.held.extend(routes.wanted.held);
    plan.withdrawn.extend(routes.wanted.withdrawn);
    plan.config_maps = basis.config_maps;
    plan.obstacle = workloads.obstacle.or(routes.obstacle);
    plan.events.extend(routes.event.into_iter().chain(refusal));
    if basis.is_frozen || plan.obstacle.is_some() {
        plan.hold_all(scene.observed);
    }
    let stopped = workloads
        .components
        .iter()
        .filter(|work| matches!(work.outcome, workloads::Outcome::Stopped));
    plan.hold_backends(
        scene.observed,
        &Vec::from_iter(stopped.map(|work| work.name.as_str())),
    );
    finish(scene, plan, summary, workloads.failure.or(routes.failure))
}

fn stopped(scene: Scene<'_>) -> Plan {
    let basis = basis::of(scene);
    let summary = status::stopped(scene, &basis);
    let plan = Plan {
        config_maps: basis.config_maps,
        ..Plan::default()
    };
    finish(scene, plan, summary, basis.failure)
}

fn without_mode(scene: Scene<'_>, obstacle: Obstacle) -> Plan {
    let mut plan = Plan::unchanged(scene.service.json(), scene.observed);
    let summary = Summary {
        status: plan.status.take(),
        conditions: Conditions::default(),
    };
    let summary = summary.halt(scene, &Verdict::from(&obstacle));
    plan.obstacle = Some(obstacle);
    finish(scene, plan, summary, None)
}

fn without_knative(scene: Scene<'_>) -> Plan {
    let plan = Plan::unchanged(scene.service.json(), scene.observed);
    let summary = Summary::begin(scene).halt(scene, &missing_api(Kind::KnativeService));
    finish(scene, plan, summary, None)
}

/// The mesh's controller writes the status. Until it has, the object says who is awaited.
fn left_to_mesh(scene: Scene<'_>) -> Plan {
    let Summary {
        mut status,
        mut conditions,
    } = Summary::begin(scene);
    if Verdict::find(&status, "Ready").is_none() {
        let message = "Waiting for the ModelMesh controller";
        conditions.set("Ready", Verdict::waiting(reasons::MODEL_MESH, message));
        conditions.write(&mut status, &scene.observed.now);
    }
    Plan {
        status,
        ..Plan::default()
    }
}

/// Gives the plan its status, and the events that follow from that. `failure` is a child that could
/// not be written.
fn finish(scene: Scene<'_>, mut plan: Plan, summary: Summary, failure: Option<Verdict>) -> Plan {
    let Summary {
        mut status,
        mut conditions,
    } = summary;
    let remark = scene.observed.remark();
    if let Some(remark) = remark {
        conditions.set("Ready", remark.with_state(conditions.get("Ready").state));
    }
    let hindered = failure.is_some() || plan.obstacle.is_some() || remark.is_some();
    let kind = Kind::InferenceService.name();
    plan.events.extend(events(
        kind,
        &scene.stored("Ready"),
        &conditions.get("Ready"),
        hindered,
    ));
    conditions.write(&mut status, &scene.observed.now);
    event::add_failure(&mut plan.events, scene.service.status().json(), &status);
    exposure::note_inherited(&mut status, scene.service.json(), scene.observed);
    plan.status = status;
    plan.acknowledge(scene.service.json(), scene.observed);
    plan
}
