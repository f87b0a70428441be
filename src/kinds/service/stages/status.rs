//! A service's status, from the stages before it. `Ready` gets the most useful reason there is.

use super::{
    health::{CanaryHealth, ComponentHealth, Health},
    input::PlanInput,
    latest,
    resolution::{Resolution, RuntimeInUse},
    routes::Routes,
    workloads::Workloads,
};
use crate::{
    json::{Json, only},
    kinds::service::model_status,
    object::{
        Kind, Mode, keys, reasons,
        service::{self, Component, Role},
        view::{ComponentStatus, Deployment, Object},
    },
    plan::{
        Conditions, State, Verdict,
        child_kinds::BUDGET_READY,
        claims::Contest,
        rollout::{self, LATEST},
    },
};
use serde_json::{Value, json};

/// A status whose conditions are still to be written into it.
pub struct Summary {
    pub status: Value,
    pub conditions: Conditions,
}

pub fn of(
    input: PlanInput<'_>,
    resolution: &Resolution,
    workloads: &Workloads,
    health: &Health<'_>,
    routes: &Routes,
) -> Summary {
    let mut summary = Summary::begin(input);
    summary.name_runtime(&resolution.runtime);
    summary.add_components(input, health);
    summary.add_canaries(&health.canaries);
    summary.add_routes(input, routes);
    if let Some(budget) = &workloads.budget {
        summary.conditions.set(BUDGET_READY, budget.clone());
    }

    let obstacle = workloads.obstacle.as_ref().or(routes.obstacle.as_ref());
    let essential = ["PredictorReady", "IngressReady"].map(|kind| summary.conditions.get(kind));
    let essential = Verdict::worst(essential);
    let latest = latest::of(input, resolution, workloads, health, routes);
    let ready = match (
        workloads.failure.as_ref().or(routes.failure.as_ref()),
        obstacle,
    ) {
        (Some(failure), _) => failure.clone(),
        (None, Some(obstacle)) if essential.is_true() => Verdict::new(
            State::True,
            obstacle.reason,
            &format!("Serving as last rendered, because {obstacle}"),
        ),
        (None, Some(obstacle)) => Verdict::from(obstacle),
        (None, None) if essential.is_true() => serving(workloads, health, routes, &latest),
        (None, None) => trouble(health).unwrap_or(essential),
    };
    if input.mode != Mode::ModelMesh {
        let mut model = input.service.status().model_status().json().clone();
        match obstacle {
            Some(obstacle) if resolution.resolved.components.is_empty() => {
                model_status::invalid(&mut model, obstacle)
            }
            _ => follow_predictor(&mut model, input, health, &ready),
        }
        summary.status.set_some("modelStatus", model);
    }
    summary.conditions.set(LATEST, latest);
    summary.conditions.set("Ready", ready);
    summary
}

/// Returns the status of a service that its user has stopped.
pub fn stopped(input: PlanInput<'_>, resolution: &Resolution) -> Summary {
    let mut summary = Summary::begin(input);
    if input.mode != Mode::ModelMesh {
        summary.status = only(&summary.status, &["deploymentMode", "conditions"]);
    }
    if resolution.exposure.is_wanted {
        Contest::stored(input.service.json()).write(&mut summary.status);
    }
    summary.name_runtime(&resolution.runtime);
    summary.conditions.set("Stopped", Verdict::yes());
    summary.halt(input, &Verdict::stopped())
}

impl Summary {
    /// Starts a summary from the stored status, with `deploymentMode` set.
    pub fn begin(input: PlanInput<'_>) -> Summary {
        let mut status = input.service.status().json().clone();
        status.set("deploymentMode", input.mode.as_str());
        Summary {
            status,
            conditions: Conditions::default(),
        }
    }

    /// Sets every readiness condition to `verdict`, for a service that has nothing running. A
    /// predictor on ModelMesh keeps its stored condition.
    pub fn halt(mut self, input: PlanInput<'_>, verdict: &Verdict) -> Summary {
        for Component { role, .. } in service::components(input.service.json()) {
            let is_meshed = input.mode == Mode::ModelMesh && role == Role::Predictor;
            let own = if is_meshed {
                input.stored("PredictorReady")
            } else {
                verdict.clone()
            };
            self.conditions.set(ConditionsOf::role(role).ready, own);
        }
        self.conditions.set("IngressReady", verdict.clone());
        self.conditions.set(LATEST, verdict.clone());
        self.conditions.set("Ready", verdict.clone());
        self
    }

    fn name_runtime(&mut self, runtime: &RuntimeInUse) {
        let (namespaced, cluster_wide) = match runtime {
            RuntimeInUse::AsBefore => return,
            RuntimeInUse::None => (None, None),
            RuntimeInUse::Namespaced(name) => (Some(name), None),
            RuntimeInUse::ClusterWide(name) => (None, Some(name)),
        };
        for (key, name) in [
            ("servingRuntimeName", namespaced),
            ("clusterServingRuntimeName", cluster_wide),
        ] {
            self.status.unset(key);
            self.status.set_some(key, name.cloned());
        }
    }

    fn add_components(&mut self, input: PlanInput<'_>, health: &Health<'_>) {
        self.status.unset("components");
        for (role, component) in &health.components {
            let names = ConditionsOf::role(*role);
            self.conditions.set(names.ready, component.verdict.clone());
            if let Some(knative) = &component.knative {
                self.conditions.set(names.routes, knative.routes.clone());
                self.conditions
                    .set(names.configuration, knative.configuration.clone());
            }
            self.status
                .at("components")
                .set(role.as_str(), component.record.clone());
        }
        if input.mode == Mode::Knative {
            let names = health.components.keys().copied().map(ConditionsOf::role);
            let routes = Verdict::worst(names.map(|names| self.conditions.get(names.routes)));
            self.conditions.set("RoutesReady", routes);
        }
    }

    fn add_canaries(&mut self, canaries: &[CanaryHealth]) {
        self.status.unset("canaryStatuses");
        if canaries.is_empty() {
            return;
        }
        let entry = |canary: &CanaryHealth| {
            json!({
                "name": canary.label,
                "ready": canary.is_ready,
                "trafficPercent": canary.real_share,
            })
        };
        self.status.set(
            "canaryStatuses",
            canaries.iter().map(entry).collect::<Value>(),
        );
        let verdicts = canaries.iter().map(|canary| canary.verdict.clone());
        self.conditions
            .set("CanaryPredictorReady", Verdict::worst(verdicts));
    }

    fn add_routes(&mut self, input: PlanInput<'_>, routes: &Routes) {
        self.conditions.set("IngressReady", routes.verdict.clone());
        routes.contest.write(&mut self.status);
        let Some(urls) = &routes.urls else { return };
        self.status.set("url", urls.public.as_str());
        self.status.set("address", json!({"url": urls.address}));
        if let Some(url) = &urls.entry {
            let entry = service::entry(input.service.json()).role;
            self.status
                .at("components")
                .at(entry.as_str())
                .set("url", url.as_str());
        }
    }
}

/// The names of one component's conditions.
struct ConditionsOf {
    ready: &'static str,
    routes: &'static str,
    configuration: &'static str,
}

impl ConditionsOf {
    fn role(role: Role) -> ConditionsOf {
        let [ready, routes, configuration] = match role {
            Role::Predictor => [
                "PredictorReady",
                "PredictorRouteReady",
                "PredictorConfigurationReady",
            ],
            Role::Transformer => [
                "TransformerReady",
                "TransformerRouteReady",
                "TransformerConfigurationReady",
            ],
            // KServe spells the explainer's route condition in the plural.
            Role::Explainer => [
                "ExplainerReady",
                "ExplainerRoutesReady",
                "ExplainerConfigurationReady",
            ],
        };
        ConditionsOf {
            ready,
            routes,
            configuration,
        }
    }
}

/// Returns `Ready` for a service that serves, with the fault or remark that is most worth knowing
/// as its reason.
fn serving(
    workloads: &Workloads,
    health: &Health<'_>,
    routes: &Routes,
    latest: &Verdict,
) -> Verdict {
    if latest.is_false() {
        return rollout::serving_meanwhile(latest);
    }
    let mut components = health.components.values();
    let of_scaler = components.find_map(|one| one.scaler_fault.as_ref());
    let of_route = Some(&routes.verdict).filter(|it| it.reason == reasons::INGRESS_CLASS_NOT_FOUND);
    if let Some(fault) = of_scaler.or(workloads.budget_fault()).or(of_route) {
        let message = format!("Serving. {}", fault.message);
        return Verdict::new(State::True, &fault.reason, &message);
    }
    match &routes.remark {
        Some(remark) => Verdict::new(
            State::True,
            &remark.reason,
            &format!("Serving. {}", remark.message),
        ),
        None if latest.is_true() => Verdict::yes(),
        None => rollout::serving_meanwhile(latest),
    }
}

/// Returns what is wrong with the pods of an unready component, or else the verdict of the first
/// unready component.
fn trouble(health: &Health<'_>) -> Option<Verdict> {
    let all = health.components.values();
    let mut unready = all.filter(|one| !one.verdict.is_true());
    let of_pod = unready.clone().find_map(|one| one.rollout.trouble.as_ref());
    let verdict = of_pod.map(|trouble| &trouble.verdict);
    verdict.or(unready.next().map(|one| &one.verdict)).cloned()
}

fn follow_predictor(model: &mut Value, input: PlanInput<'_>, health: &Health<'_>, ready: &Verdict) {
    let Some(ComponentHealth {
        rollout, record, ..
    }) = health.components.get(&Role::Predictor)
    else {
        return;
    };
    let record = ComponentStatus::of(record);
    let is_latest = record.latest_created_revision().get() == record.latest_ready_revision().get();
    let name = input.predictor_name();
    let knative = input.observed.get(Kind::KnativeService, &name);
    let deployment = input.observed.get(Kind::Deployment, &name);
    let template = |live| Deployment::of(live).spec().template();
    let may_idle = |live| template(live).annotations().get(keys::KNATIVE_MIN_SCALE) == "0";
    let has_failed = |live: Object<'_>| {
        let mut conditions = live.status().conditions().iter();
        !live.is_unseen() && conditions.any(|condition| condition.status() == "False")
    };
    let predictor = model_status::Predictor {
        pods: input.observed.pods.as_ref().map(|_| rollout.pods.clone()),
        serving: ready.is_true() && is_latest && rollout.verdict.is_true(),
        may_idle: knative.is_some_and(may_idle)
            || deployment.is_some_and(|live| Deployment::of(live).is_scaled_to_zero()),
        failed: knative.map(Object::of).is_some_and(has_failed),
    };
    let newest = rollout.newest.last().copied();
    model_status::follow(model, &predictor, newest, rollout.trouble.as_ref());
}
