//! Whether each component and canary can take requests, by what its children say.

use super::{
    scene::Scene,
    workloads::{CanaryWork, ComponentWork, Outcome, Workloads},
};
use crate::{
    json::Json,
    object::{Kind, Mode, Obstacle, reasons, service::Role, view::Deployment},
    plan::{State, Verdict, readiness},
};
use serde_json::Value;
use std::collections::BTreeMap;

pub struct Health {
    pub components: BTreeMap<Role, ComponentHealth>,
    pub canaries: Vec<CanaryHealth>,
}

pub struct ComponentHealth {
    pub verdict: Verdict,
    /// Its entry in `status.components`.
    pub record: Value,
    /// If a Knative Service runs it.
    pub knative: Option<KnativeHealth>,
}

pub struct KnativeHealth {
    pub routes: Verdict,
    pub configuration: Verdict,
}

pub struct CanaryHealth {
    /// As the user named it.
    pub label: String,
    pub name: String,
    pub share: i64,
    /// It has an available pod, and so can take its share.
    pub is_ready: bool,
    pub verdict: Verdict,
}

pub fn of(scene: Scene<'_>, workloads: &Workloads) -> Health {
    let components = workloads.components.iter().map(|work| {
        (
            work.role,
            component(scene, work, workloads.obstacle.as_ref()),
        )
    });
    Health {
        components: components.collect(),
        canaries: workloads
            .canaries
            .iter()
            .map(|work| canary(scene, work))
            .collect(),
    }
}

fn component(
    scene: Scene<'_>,
    work: &ComponentWork,
    obstacle: Option<&Obstacle>,
) -> ComponentHealth {
    let mut record = work.record.clone();
    let (running, knative) = match (&work.outcome, scene.mode) {
        (Outcome::OnMesh, _) => (scene.stored("PredictorReady"), None),
        (Outcome::Stopped, _) => (Verdict::stopped(), None),
        (_, Mode::Standard) => {
            let each = |name: &String| {
                readiness::deployment(name, scene.observed.get(Kind::Deployment, name))
            };
            (Verdict::worst(work.deployments().map(each)), None)
        }
        (_, Mode::Knative | Mode::ModelMesh) => {
            let live = scene.observed.get(Kind::KnativeService, &work.name);
            let says = |condition| readiness::knative(&work.name, live, condition);
            (
                says("Ready"),
                Some(KnativeHealth {
                    routes: says("RoutesReady"),
                    configuration: says("ConfigurationsReady"),
                }),
            )
        }
    };
    let fault = match &work.outcome {
        Outcome::Wanted { host, failure } => {
            if let Some(host) = host.as_ref().filter(|_| running.is_true()) {
                record.set("url", format!("http://{host}"));
            }
            failure.clone()
        }
        Outcome::Failed => obstacle.map(Verdict::from),
        Outcome::OnMesh | Outcome::Stopped | Outcome::Untouched => None,
    };
    ComponentHealth {
        verdict: fault.unwrap_or(running),
        record,
        knative,
    }
}

fn canary(scene: Scene<'_>, work: &CanaryWork) -> CanaryHealth {
    let name = work.name.clone();
    let live = scene.observed.get(Kind::Deployment, &name);
    let is_ready = live.is_some_and(|live| Deployment::of(live).available() > 0);
    let verdict = match &work.fault {
        Some(fault) => fault.clone(),
        None if is_ready => Verdict::new(State::True, reasons::ALL_CANARIES_READY, ""),
        None => Verdict::no(
            reasons::CANARIES_NOT_READY,
            &format!("The Deployment {name} has no available pod"),
        ),
    };
    CanaryHealth {
        label: work.label.clone(),
        name,
        share: work.share,
        is_ready,
        verdict,
    }
}

impl Health {
    /// The verdict of the first of these components that exists and is not ready. A route to it
    /// would drop requests.
    pub fn awaited(&self, roles: &[Role]) -> Option<Verdict> {
        let all = roles.iter().filter_map(|role| self.components.get(role));
        all.map(|one| &one.verdict)
            .find(|verdict| !verdict.is_true())
            .cloned()
    }
}
