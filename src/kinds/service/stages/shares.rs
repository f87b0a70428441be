//! Works out from the live children how much traffic each canary really gets, and lowers the stable
//! predictor's replicas to match.

use super::input::PlanInput;
use crate::{
    json::Json,
    kinds::service::pods::Resolved,
    object::{
        Kind, keys,
        service::{self, Role},
        view::{Deployment, Service},
    },
    plan::references::behind_http_route,
};

fn available(input: PlanInput<'_>, name: &str) -> i64 {
    let live = input.observed.get(Kind::Deployment, name);
    live.map_or(0, |live| Deployment::of(live).available())
}

/// Returns the percentage of the service's requests that a canary really gets. `asked` is the
/// canary's `trafficPercent`.
pub fn real(input: PlanInput<'_>, canary: &str, asked: i64) -> i64 {
    let own = available(input, canary);
    if own <= 0 {
        return 0;
    }
    let service = input.service;
    let stable = input.predictor_name();
    let address = input.observed.get(Kind::Service, &stable).map(Service::of);
    if address.is_some_and(|it| it.spec().selector().get(keys::COMPONENT).is_set()) {
        let canaries = service::canaries(service.json()).map(|it| it.workload_name(service.name()));
        let counts = canaries.chain([stable]).map(|name| available(input, &name));
        let all = counts.sum::<i64>().max(own);
        // The share is rounded to the nearest percent, but never down to zero.
        return ((own * 100 + all / 2) / all).max(1);
    }
    let route = input.observed.get(Kind::HttpRoute, service.name());
    if route.is_some_and(|route| behind_http_route(route).contains(&canary)) {
        asked
    } else {
        0
    }
}

/// Lowers the stable predictor's `minReplicas` by the number of canary pods that take traffic in
/// its place.
pub fn lend_replicas(input: PlanInput<'_>, resolved: &mut Resolved) {
    let spec = input.service.spec();
    let canaries = spec.canary().iter().zip(&resolved.canaries);
    let working = canaries.filter_map(|(entry, pods)| {
        let pods = pods.as_ref().ok()?;
        let share = real(input, &pods.name, entry.traffic_percent().get()?);
        (share > 0).then(|| available(input, &pods.name).min(pods.bounds(0).0))
    });
    let lent = working.fold(0, i64::saturating_add);
    let mut components = resolved.components.iter_mut();
    if let Some((_, stable)) = components.find(|(role, _)| *role == Role::Predictor)
        && let Some(least) = spec.predictor().min_replicas().get()
        && !resolved.canaries.is_empty()
    {
        let rest = least.saturating_sub(lent).max(1);
        stable.settings.set("minReplicas", rest);
    }
}
