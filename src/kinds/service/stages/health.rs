//! Works out from the live children whether each component and canary can take requests.

use super::{
    input::PlanInput,
    shares,
    workloads::{CanaryWork, ComponentWork, Outcome, Workloads},
};
use crate::{
    json::Json,
    object::{Kind, Mode, Obstacle, options::Options, reasons, service::Role, view::Deployment},
    plan::{
        State, Verdict, readiness,
        rollout::{self, Rollout},
    },
    workload::exposure,
};
use serde_json::Value;
use std::collections::BTreeMap;

pub struct Health<'a> {
    pub components: BTreeMap<Role, ComponentHealth<'a>>,
    pub canaries: Vec<CanaryHealth>,
}

pub struct ComponentHealth<'a> {
    /// Whether any version of the component serves.
    pub verdict: Verdict,
    pub rollout: Rollout<'a>,
    /// Why KEDA cannot scale the component.
    pub scaler_fault: Option<Verdict>,
    /// The component's entry in `status.components`.
    pub record: Value,
    /// The conditions of the component's Knative Service, if it runs as one.
    pub knative: Option<KnativeHealth>,
}

pub struct KnativeHealth {
    pub routes: Verdict,
    pub configuration: Verdict,
}

pub struct CanaryHealth {
    /// The canary's name as the user wrote it, in its `predictor.name`.
    pub label: String,
    pub name: String,
    /// The percentage of requests that the user asks for, in `trafficPercent`.
    pub share: i64,
    pub real_share: i64,
    /// Whether the canary has an available pod, and so can take its share.
    pub is_ready: bool,
    pub verdict: Verdict,
    /// Whether the canary's newest version serves.
    pub latest: Verdict,
}

pub fn of<'a>(input: PlanInput<'a>, workloads: &Workloads) -> Health<'a> {
    let components = workloads.components.iter().map(|work| {
        (
            work.role,
            component(input, work, workloads.obstacle.as_ref()),
        )
    });
    Health {
        components: components.collect(),
        canaries: workloads
            .canaries
            .iter()
            .map(|work| canary(input, work))
            .collect(),
    }
}

fn component<'a>(
    input: PlanInput<'a>,
    work: &ComponentWork,
    obstacle: Option<&Obstacle>,
) -> ComponentHealth<'a> {
    let mut record = work.record.clone();
    let (running, knative) = match (&work.outcome, input.mode) {
        (Outcome::OnMesh, _) => (input.stored("PredictorReady"), None),
        (Outcome::Stopped, _) => (Verdict::stopped(), None),
        (_, Mode::Standard) => {
            let each = |name: &String| {
                readiness::deployment(name, input.observed.get(Kind::Deployment, name))
            };
            (Verdict::worst(work.deployments().map(each)), None)
        }
        (_, Mode::Knative | Mode::ModelMesh) => {
            let live = input.observed.get(Kind::KnativeService, &work.name);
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
            if let Some(host) = host.as_ref()
                && running.is_true()
            {
                record.set("url", format!("{}://{host}", scheme(input)));
            }
            failure.clone()
        }
        Outcome::Failed => obstacle.map(Verdict::from),
        Outcome::OnMesh | Outcome::Stopped | Outcome::Untouched => None,
    };
    let scaler = input.observed.get(Kind::ScaledObject, &work.name);
    ComponentHealth {
        rollout: newest_version(input, work, &running),
        scaler_fault: scaler.and_then(readiness::scaler_fault),
        verdict: fault.unwrap_or(running),
        record,
        knative,
    }
}

fn newest_version<'a>(
    input: PlanInput<'a>,
    work: &ComponentWork,
    running: &Verdict,
) -> Rollout<'a> {
    match (&work.outcome, input.mode) {
        (Outcome::OnMesh, _) => {
            let model = input.service.status().model_status();
            Rollout::without_pods(rollout::model(model, running))
        }
        (Outcome::Stopped, _) => Rollout::without_pods(Verdict::stopped()),
        (_, Mode::Standard) => {
            let of = |name: &String| Rollout::of_deployment(name, input.observed);
            let mut head = of(&work.name);
            if let Some(workers) = work.workers.as_ref().map(of) {
                head.verdict = Verdict::worst([head.verdict, workers.verdict]);
                head.trouble = head.trouble.or(workers.trouble);
            }
            head
        }
        (_, Mode::Knative | Mode::ModelMesh) => {
            Rollout::of_knative_service(&work.name, input.observed)
        }
    }
}

fn canary(input: PlanInput<'_>, work: &CanaryWork) -> CanaryHealth {
    let name = work.name.clone();
    let live = input.observed.get(Kind::Deployment, &name);
    let is_ready = live.is_some_and(|live| Deployment::of(live).available() > 0);
    let verdict = match &work.fault {
        Some(fault) => fault.clone(),
        None if is_ready => Verdict::new(State::True, reasons::ALL_CANARIES_READY, ""),
        None => Verdict::no(
            reasons::CANARIES_NOT_READY,
            &format!("The Deployment {name} has no available pod"),
        ),
    };
    let rolled_out = || Rollout::of_deployment(&name, input.observed).verdict;
    CanaryHealth {
        latest: work.fault.clone().unwrap_or_else(rolled_out),
        real_share: shares::real(input, &name, work.share),
        label: work.label.clone(),
        name,
        share: work.share,
        is_ready,
        verdict,
    }
}

impl Health<'_> {
    /// Returns the verdict of the first component in `roles` that exists and is not ready. A route
    /// to that component would drop requests.
    pub fn awaited(&self, roles: &[Role]) -> Option<Verdict> {
        let all = roles.iter().filter_map(|role| self.components.get(role));
        all.map(|one| &one.verdict)
            .find(|verdict| !verdict.is_true())
            .cloned()
    }
}

/// Returns the URL scheme of a component's own host. KServe does not apply the config's `urlScheme`
/// to those hosts.
fn scheme(input: PlanInput<'_>) -> &'static str {
    let config = input.cx.config.ingress.get().ok();
    let route = config.and_then(|it| exposure::route_kind(input.service.labels().json(), it));
    if exposure::has_tls(route, Options::of_entry(input.service.json())) {
        "https"
    } else {
        "http"
    }
}
