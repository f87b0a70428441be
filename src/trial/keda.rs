//! What KEDA refuses in a ScaledObject, or cannot scale on.

use super::faults::Faults;
use crate::{
    object::{
        names::LABEL_LIMIT,
        view::{ExternalSource, Metric, PodSource},
    },
    text::quoted,
};

/// The prefix that KEDA puts before a ScaledObject's name to name its HPA.
const HPA_PREFIX: &str = "keda-hpa-";

pub fn judge(out: &mut Faults<'_, '_, '_>) {
    let workload = &out.set.workload;
    let settings = workload.settings();
    let metrics = settings.auto_scaling().metrics();
    if HPA_PREFIX.len() + workload.name.len() > LABEL_LIMIT {
        let excess = HPA_PREFIX.len() + workload.name.len() - LABEL_LIMIT;
        out.warn(
            *settings,
            format!(
                "KEDA's HPA for {} would have a name of over {LABEL_LIMIT} characters; shorten \
                 the object's name by {excess}",
                quoted(&workload.name)
            ),
        );
    }
    if metrics.is_empty() {
        return out.warn(
            metrics,
            "KEDA refuses a ScaledObject with nothing to scale on; add a metric, or use another \
             autoscaler class",
        );
    }
    let is_resource = |metric: Metric<'_>| metric.r#type() == "Resource";
    if workload.bounds(0).0 == 0 && metrics.iter().all(is_resource) {
        out.warn(
            settings.min_replicas(),
            "KEDA cannot wake a pod by cpu or memory alone; use 1 or more, or add another metric",
        );
    }
    if workload.bounds(0).1 == 0 {
        out.warn(
            settings.max_replicas(),
            "KEDA would get a maximum of 0 replicas; set 1 or more",
        );
    }
    for metric in metrics {
        match metric.r#type().text() {
            "External" => external(metric.external(), out),
            "PodMetric" => from_pods(metric.pod_metric(), out),
            _ if metric.resource().is_missing() => {
                out.warn(metric.resource(), "is needed for a Resource metric; add it")
            }
            _ => {}
        }
    }
}

fn external<'a>(source: ExternalSource<'a>, out: &mut Faults<'_, '_, 'a>) {
    let metric = source.metric();
    for field in [
        *metric.backend(),
        *metric.server_address(),
        *metric.query(),
        *source.target().value(),
    ] {
        if field.is_missing() {
            out.warn(field, "KEDA cannot read the metric without it; add it");
        }
    }
    let authentication = source.authentication();
    if authentication.is_set() && authentication.reference().name().filled().is_none() {
        out.warn(
            authentication,
            "names no credentials, so KEDA would use none; nest the name, as in \
             authenticationRef: {authenticationRef: {name: NAME}}",
        );
    }
}

fn from_pods<'a>(source: PodSource<'a>, out: &mut Faults<'_, '_, 'a>) {
    let metric = source.metric();
    let mut needed = vec![*metric.query(), *source.target().value()];
    // If the metric has its own `serverAddress`, something else may be gathering it.
    if metric.server_address().is_missing() {
        needed.extend([*metric.backend(), *metric.metric_names()]);
    }
    for field in needed.into_iter().filter(|field| field.is_missing()) {
        out.warn(field, "the metric would not reach KEDA without it; add it");
    }
}
