//! How requests reach a service: which routes it gets, when, and the URLs that follow.

mod knative;
mod router;
mod standard;

pub use router::Routes;

use super::{health::Health, input::PlanInput, resolution::Resolution, workloads::Workloads};
use crate::{
    kinds::service::routes::routing::Routing,
    object::{Mode, reasons},
    plan::{Event, Plan, Verdict, claims::Contest},
};
use router::Router;

pub fn plan(
    input: PlanInput<'_>,
    resolution: &Resolution,
    workloads: &Workloads,
    health: &Health<'_>,
) -> Routes {
    let before = input.stored("IngressReady");
    let ready = health.canaries.iter().filter(|canary| canary.is_ready);
    let routing = Routing {
        service: input.service.json(),
        mode: input.mode,
        naming: input.naming,
        labels: &resolution.resolved.labels,
        canaries: ready
            .map(|canary| (canary.name.clone(), canary.share))
            .collect(),
        observed: input.observed,
        cx: input.cx,
    };
    let mut router = Router {
        input,
        resolution,
        routing,
        health,
        is_paused: resolution.is_frozen || workloads.obstacle.is_some(),
        routes: Routes {
            wanted: Plan::default(),
            verdict: before.clone(),
            failure: None,
            obstacle: None,
            urls: None,
            event: None,
            contest: Contest::stored(input.service.json()),
            remark: None,
        },
    };
    let outcome = match input.mode {
        Mode::Standard => router.standard(),
        Mode::Knative | Mode::ModelMesh => router.knative(),
    };
    let mut routes = router.routes;
    routes.wanted.give_up(&routes.contest.lost, input.observed);
    routes.remark = resolution
        .exposure
        .remark()
        .or_else(|| routes.contest.remark());
    match outcome {
        _ if router.is_paused => {}
        Ok(verdict) => routes.verdict = routes.failure.clone().unwrap_or(verdict),
        Err(obstacle) => {
            if !before.is_true() {
                routes.verdict = Verdict::from(&obstacle);
            }
            routes.failure = None;
            routes.obstacle = Some(obstacle);
        }
    }
    let no_istio = reasons::VIRTUAL_SERVICE_CRD_NOT_FOUND;
    if routes.verdict.reason == no_istio && before.reason != no_istio {
        routes.event = Some(Event::warning(no_istio, &routes.verdict.message));
    }
    routes
}
