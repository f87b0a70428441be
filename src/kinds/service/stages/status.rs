//! A service's status, from the stages before it. `Ready` gets the most useful reason there is.

use super::{
    basis::{Basis, RuntimeInUse},
    health::{CanaryHealth, Health},
    routes::Routes,
    scene::Scene,
    workloads::Workloads,
};
use crate::{
    json::{Json, only},
    kinds::service::{
        model_status,
        routes::hosts::{self, Search},
    },
    object::{
        Kind, Mode, keys, names, reasons,
        service::{self, Component, Role},
        view::{ComponentStatus, Deployment, Object},
    },
    plan::{Conditions, State, Verdict},
};
use serde_json::{Value, json};

/// A status whose conditions are still to be written into it.
pub struct Summary {
    pub status: Value,
    pub conditions: Conditions,
}

pub fn of(
    scene: Scene<'_>,
    basis: &Basis,
    workloads: &Workloads,
    health: &Health,
    routes: &Routes,
) -> Summary {
    let mut summary = Summary::begin(scene);
    summary.name_runtime(&basis.runtime);
    summary.add_components(scene, health);
    summary.add_canaries(&health.canaries);
    summary.add_routes(scene, routes);

    let obstacle = workloads.obstacle.as_ref().or(routes.obstacle.as_ref());
    let essential = ["PredictorReady", "IngressReady"].map(|kind| summary.conditions.get(kind));
    let essential = Verdict::worst(essential);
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
        (None, None) if essential.is_true() => all_is_well(scene),
        (None, None) => trouble(scene, health).unwrap_or(essential),
    };
    if scene.mode != Mode::ModelMesh {
        let mut model = scene.service.status().model_status().json().clone();
        match obstacle.filter(|_| basis.resolved.components.is_empty()) {
            Some(obstacle) => model_status::invalid(&mut model, obstacle),
            None => model_status::follow(&mut model, &predictor(scene, health, &ready)),
        }
        summary.status.set_some("modelStatus", model);
    }
    summary.conditions.set("Ready", ready);
    summary
}

/// For a service that its user has stopped.
pub fn stopped(scene: Scene<'_>, basis: &Basis) -> Summary {
    let mut summary = Summary::begin(scene);
    if scene.mode != Mode::ModelMesh {
        summary.status = only(&summary.status, &["deploymentMode", "conditions"]);
    }
    summary.name_runtime(&basis.runtime);
    summary.conditions.set("Stopped", Verdict::yes());
    summary.halt(scene, &Verdict::stopped())
}

impl Summary {
    /// The stored status, with the mode.
    pub fn begin(scene: Scene<'_>) -> Summary {
        let mut status = scene.service.status().json().clone();
        status.set("deploymentMode", scene.mode.as_str());
        Summary {
            status,
            conditions: Conditions::default(),
        }
    }

    /// Nothing runs, for one reason.
    pub fn halt(mut self, scene: Scene<'_>, verdict: &Verdict) -> Summary {
        for Component { role, .. } in service::components(scene.service.json()) {
            let is_meshed = scene.mode == Mode::ModelMesh && role == Role::Predictor;
            let own = if is_meshed {
                scene.stored("PredictorReady")
            } else {
                verdict.clone()
            };
            self.conditions.set(ConditionsOf::role(role).ready, own);
        }
        self.conditions.set("IngressReady", verdict.clone());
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

    fn add_components(&mut self, scene: Scene<'_>, health: &Health) {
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
        if scene.mode == Mode::Knative {
            let names = || health.components.keys().copied().map(ConditionsOf::role);
            let routes = Verdict::worst(names().map(|names| self.conditions.get(names.routes)));
            let latest =
                Verdict::worst(names().map(|names| self.conditions.get(names.configuration)));
            self.conditions.set("RoutesReady", routes);
            self.conditions.set("LatestDeploymentReady", latest);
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
                "trafficPercent": canary.share,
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

    fn add_routes(&mut self, scene: Scene<'_>, routes: &Routes) {
        self.conditions.set("IngressReady", routes.verdict.clone());
        let Some(urls) = &routes.urls else { return };
        self.status.set("url", urls.public.as_str());
        self.status.set("address", json!({"url": urls.address}));
        if let Some(url) = &urls.entry {
            let entry = service::entry(scene.service.json()).role;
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
            // KServe spells this one in the plural.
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

fn all_is_well(scene: Scene<'_>) -> Verdict {
    let shared = || hosts::shared_host(scene.service.json(), Search::Published, scene.cx);
    match (scene.mode == Mode::Standard).then(shared).flatten() {
        Some(message) => Verdict::new(
            State::True,
            reasons::HOST_SHARED,
            &format!("Serving, but {message}"),
        ),
        None => Verdict::yes(),
    }
}

/// What the newest pod of an unready component says, or else that component.
fn trouble(scene: Scene<'_>, health: &Health) -> Option<Verdict> {
    let mut unready = health
        .components
        .iter()
        .filter(|(_, one)| !one.verdict.is_true());
    let of_pod = unready
        .clone()
        .find_map(|(role, _)| model_status::trouble(pods(scene, health, *role)?.last()?));
    of_pod.or_else(|| unready.next().map(|(_, one)| one.verdict.clone()))
}

/// A component's pods, oldest first. In Knative mode, those of its latest revision.
fn pods<'a>(scene: Scene<'a>, health: &Health, role: Role) -> Option<Vec<&'a Value>> {
    let (key, value) = if scene.mode == Mode::Standard {
        let component = service::component(scene.service.json(), role)?;
        (
            keys::APP,
            names::app(&component.workload_name(scene.service.name())),
        )
    } else {
        let record = ComponentStatus::of(&health.components.get(&role)?.record);
        (
            keys::KNATIVE_REVISION,
            record.latest_created_revision().text().to_owned(),
        )
    };
    let all = scene.observed.pods.as_ref()?.iter();
    let mut pods: Vec<_> = all.filter(|pod| pod.label(key) == Some(&value)).collect();
    pods.sort_by_key(|pod| {
        (
            Object::of(pod).metadata().creation_timestamp().text(),
            pod.name(),
        )
    });
    Some(pods)
}

fn predictor<'a>(
    scene: Scene<'a>,
    health: &Health,
    ready: &Verdict,
) -> model_status::Predictor<'a> {
    let name = scene.predictor_name();
    let record = health
        .components
        .get(&Role::Predictor)
        .map(|one| ComponentStatus::of(&one.record));
    let is_latest = record.is_none_or(|record| {
        record.latest_created_revision().get() == record.latest_ready_revision().get()
    });
    let knative = scene.observed.get(Kind::KnativeService, &name);
    let deployment = scene.observed.get(Kind::Deployment, &name);
    let mut of_knative = knative
        .into_iter()
        .flat_map(|live| Object::of(live).status().conditions());
    model_status::Predictor {
        pods: pods(scene, health, Role::Predictor),
        serving: ready.is_true() && is_latest,
        may_idle: knative.is_some()
            || deployment.is_some_and(|live| Deployment::of(live).is_scaled_to_zero()),
        failed: of_knative.any(|condition| condition.status() == "False"),
    }
}
