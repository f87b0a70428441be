//! The rules that judge a service once it is merged with today's configs.

use super::model::unloadable;
use crate::{
    kinds::llm::{
        convert, devices, merge,
        merged::Merged,
        names,
        router::{marks, territory},
        scene::Scene,
        scheduler::children::Binding,
        view::{Llm, Spec, StageSpec},
    },
    object::{
        FieldPath, Kind, Obstacle, Rule, reasons,
        view::{Container, PodSpec},
    },
    plan::Observed,
    receivers::{self, Duty, Lender, PodSet, Written},
    rules::{
        Report, Request, Subject,
        general::{API_MISSING, PROTECTION_IGNORED, TOO_LARGE},
    },
    workload::Workload,
};
use serde_json::Value;

type Check = fn(&Trial<'_>, &mut Report<'_>);

pub const RULES: &[Rule<Check>] = &[
    TOO_LARGE.checked_by(too_large),
    PROTECTION_IGNORED.checked_by(protection_ignored),
    Rule::ratcheted(
        "llm-route-forbidden",
        "On a Gateway of another namespace, a route takes a host, a path or a model that is not its \
         namespace's own, and its writer may not create HTTPRoutes.",
        route_forbidden,
    ),
    Rule::warning(
        "llm-scheduler-unbound",
        "The writer may not bind `system:auth-delegator`, so the scheduler cannot check who asks for \
         its metrics.",
        scheduler_unbound,
    ),
    receivers::CANNOT_RENDER.checked_by(cannot_render),
    API_MISSING.checked_by(api_missing),
    receivers::KUBERNETES_REFUSES.checked_by(kubernetes_refuses),
    Rule::warning(
        "llm-never-ready",
        "A service has a scheduler and no route, so no Gateway will accept its pool.",
        never_ready,
    ),
];

pub struct Trial<'a> {
    request: Request<'a>,
    merged: Result<Merged, Vec<Obstacle>>,
    /// Its own spec has faults, which the merged one could only repeat.
    is_faulty: bool,
}

impl<'a> Trial<'a> {
    pub fn new(request: Request<'a>, is_faulty: bool) -> Trial<'a> {
        let stored = convert::to_stored(request.object);
        Trial {
            request,
            merged: merge::resolve(Llm::of(&stored), request.context()),
            is_faulty,
        }
    }

    fn service(&self) -> Llm<'a> {
        Llm::of(self.request.object)
    }

    /// Its own, if it cannot be merged.
    fn spec(&self) -> Spec<'_> {
        let merged = self.merged.as_ref();
        merged.map_or(self.service().spec(), |merged| Spec::of(&merged.spec))
    }

    fn obstacles(&self) -> &[Obstacle] {
        self.merged.as_ref().err().map_or(&[], Vec::as_slice)
    }
}

impl Subject for Trial<'_> {
    fn object(&self) -> &Value {
        self.request.object
    }

    fn stored(&self) -> Option<Self> {
        Some(Trial::new(self.request.stored()?, self.is_faulty))
    }
}

fn too_large(trial: &Trial<'_>, out: &mut Report<'_>) {
    for obstacle in trial
        .obstacles()
        .iter()
        .filter(|it| it.reason == reasons::TOO_LARGE)
    {
        out.add_as((), obstacle.path.clone(), &obstacle.message);
    }
}

fn protection_ignored(trial: &Trial<'_>, out: &mut Report<'_>) {
    for mark in marks::ignored(trial.service(), trial.spec()) {
        out.obstacle(&mark);
    }
}

fn route_forbidden(trial: &Trial<'_>, out: &mut Report<'_>) {
    let Ok(merged) = &trial.merged else { return };
    let (stored, observed) = (
        convert::to_stored(trial.request.object),
        Observed::default(),
    );
    let scene = Scene::new(Llm::of(&stored), merged, &observed, trial.request.context());
    for taken in territory::ungranted(territory::asked(scene), scene) {
        let obstacle = territory::forbidden(&taken.0, scene.namespace());
        out.add_as(taken, obstacle.path, obstacle.message);
    }
}

fn scheduler_unbound(trial: &Trial<'_>, out: &mut Report<'_>) {
    let Ok(merged) = &trial.merged else { return };
    let binding = Binding::of(trial.service(), merged, trial.request.config);
    if binding == Binding::Withheld && trial.spec().scheduler().is_own() {
        let message = "gets no new binding to system:auth-delegator, since its writer may not make one, so it \
                       routes requests but serves no metrics; ask the cluster's administrator to bind its account";
        out.add(trial.service().spec().scheduler(), message);
    }
}

fn cannot_render(trial: &Trial<'_>, out: &mut Report<'_>) {
    for obstacle in trial.obstacles() {
        let is_told = trial.is_faulty && obstacle.reason == reasons::COMBINE_BASE_ERROR;
        if !is_told && obstacle.reason != reasons::TOO_LARGE {
            out.obstacle(obstacle);
        }
    }
    let (model, at) = (trial.spec().model(), trial.service().spec().model().uri());
    if model.uri().filled().is_none() && trial.merged.is_ok() {
        out.add(
            at,
            "is empty, and none of its configs gives one; name the model",
        );
    } else if let Some(fault) = unloadable(trial.service(), model)
        && model.uri().filled().is_some()
        && trial.spec().downloads()
    {
        out.add(at, fault);
    }
}

fn api_missing(trial: &Trial<'_>, out: &mut Report<'_>) {
    let catalog = trial.request.facts.catalog();
    let mut need = |kind: Kind, is_needed: bool, at: FieldPath| {
        if is_needed && catalog.lacks(kind) {
            let provider = kind.provider();
            out.add(
                at,
                format!(
                    "needs the kind {kind}, which this cluster does not serve; install {provider}"
                ),
            );
        }
    };
    let spec = trial.spec();
    for (stage, at) in spec
        .stages()
        .zip(["spec", "spec.prefill"].map(FieldPath::new))
    {
        let variant = stage.scaling().wva();
        need(
            Kind::LeaderWorkerSet,
            stage.worker().is_set(),
            at.field("worker"),
        );
        need(
            Kind::VariantAutoscaling,
            variant.is_set(),
            at.field("scaling"),
        );
        need(
            Kind::ScaledObject,
            variant.keda().is_set(),
            at.field("scaling"),
        );
    }
    let router = FieldPath::new("spec.router");
    need(
        Kind::HttpRoute,
        spec.router().route().is_set(),
        router.field("route"),
    );
    let needs_pool = spec.scheduler().is_set() && catalog.lacks(Kind::AlphaInferencePool);
    need(Kind::InferencePool, needs_pool, router.field("scheduler"));
    let claims = devices::class(trial.service()).is_some();
    need(
        Kind::DeviceClaimTemplate,
        claims,
        FieldPath::annotation(names::DEVICE_CLASS),
    );
}

fn kubernetes_refuses(trial: &Trial<'_>, out: &mut Report<'_>) {
    if trial.merged.is_err() {
        return;
    }
    let (own, merged) = (trial.service().spec(), trial.spec());
    // A scheduler has its pod, labels and annotations under the same keys as a stage.
    let schedulers = (own.scheduler().view(), merged.scheduler().view());
    let parts = [
        (*own, *merged),
        (own.prefill(), merged.prefill()),
        schedulers,
    ];
    for (written, made) in parts.into_iter().filter(|(own, _)| own.is_set()) {
        for pod in [StageSpec::template, StageSpec::worker] {
            if pod(made).is_set() {
                let set = pod_set(trial.service(), (written, pod(written)), (made, pod(made)));
                receivers::judge_pods(&set, trial.request.context(), out);
            }
        }
    }
}

fn pod_set<'a>(
    service: Llm<'a>,
    (stage, pod): (StageSpec<'a>, PodSpec<'a>),
    (merged_stage, merged_pod): (StageSpec<'_>, PodSpec<'_>),
) -> PodSet<'a> {
    let workload = Workload {
        labels: merged_stage.labels().json().clone(),
        annotations: merged_stage.annotations().json().clone(),
        pod: merged_pod.json().clone(),
        ..Workload::default()
    };
    let written = Written {
        object: *service,
        component: stage.view(),
        pod,
        server: Container::of(&Value::Null),
    };
    PodSet {
        // What a pod lacks may yet come from its model, or from a config.
        lender: Lender::Missing,
        admitted: merged_pod.json().clone(),
        ..PodSet::new(workload, written, Duty::Workers)
    }
}

fn never_ready(trial: &Trial<'_>, out: &mut Report<'_>) {
    let router = trial.spec().router();
    if trial.merged.is_ok() && router.scheduler().is_set() && router.route().is_missing() {
        let message = "has no route, so no Gateway will accept its pool, and the service is never \
                       Ready; add router.route";
        out.add(trial.service().spec().scheduler(), message);
    }
}
