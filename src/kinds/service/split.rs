//! A canary split with no Gateway API: the stable predictor's Service selects canary pods too.

use super::pods::Resolved;
use crate::{
    config::Config,
    object::{
        Kind, Scaler, keys, service,
        view::{InferenceService, Node, View},
    },
    workload::{Workload, exposure::route_kind, scaling, standard::front},
};
use std::collections::BTreeSet;

/// Returns each reason why a split by replicas cannot be made, with the field at fault. `asked` is
/// the annotation that asks for the split.
pub fn conflicts<'a>(
    service: InferenceService<'a>,
    asked: Node<'a>,
    config: &Config,
    resolved: &Resolved,
) -> Vec<(Node<'a>, &'static str)> {
    let mut all = Vec::new();
    let ingress = config.ingress.get().ok();
    if ingress.and_then(|it| route_kind(service.labels().json(), it)) == Some(Kind::HttpRoute) {
        let message = "would split again what the HTTPRoute has split by weight; remove it";
        all.push((asked, message));
    }
    let stable = service::predictor(service.json());
    if stable.view().worker_spec().is_set() {
        all.push((asked, "would send requests to the workers; remove it"));
    }
    let entries = service.spec().canary().iter();
    for (entry, canary) in entries.zip(service::canaries(service.json())) {
        let Some(pods) = resolved.pods_of(canary) else {
            continue;
        };
        if resolved
            .pods_of(stable)
            .is_some_and(|stable| ports(stable) != ports(pods))
        {
            let message = "has other ports than the stable predictor, whose Service is to reach \
                           it; give both the same";
            all.push((entry.predictor().node(), message));
        }
        if entry.traffic_percent().get().unwrap_or(0) == 0 && has_pods(pods) {
            let message = "cannot be 0 with a split by replicas, since every pod gets requests; \
                           raise it, or remove the canary";
            all.push((entry.traffic_percent().node(), message));
        }
    }
    all
}

fn ports(workload: &Workload) -> BTreeSet<(i64, &str)> {
    let declared = front(workload.pod()).ports().iter();
    let mut all: BTreeSet<_> = declared
        .filter_map(|port| Some((port.container_port().get()?, port.transport())))
        .collect();
    if all.is_empty() {
        all.insert((keys::HTTP_PORT, "TCP"));
    }
    all
}

fn has_pods(workload: &Workload) -> bool {
    scaling::scaler(workload) != Ok(Scaler::None) || workload.bounds(0).0 > 0
}
