//! The spec of a workload's HorizontalPodAutoscaler.

use super::{behavior, pods::Workload};
use crate::{
    go::Quantity,
    json::Json,
    object::{
        Obstacle, keys,
        options::{HPA_METRICS, Options},
        view::{Metric, ResourceSource, StringMap},
    },
    plan::Context,
};
use serde_json::{Value, json};

pub const DEFAULT_CPU_UTILIZATION: i64 = 80;

/// Returns the target utilization from the annotation for it. That value applies only if no field
/// of the spec sets a target.
pub fn annotated_target(annotations: StringMap<'_>) -> Option<i64> {
    let written = annotations.get(keys::AUTOSCALER_TARGET).get()?;
    written
        .parse::<i32>()
        .ok()
        .filter(|percent| *percent > 0)
        .map(i64::from)
}

/// Whether a resource metric aims at an amount, and not at a share of what is requested.
pub fn aims_at_amount(source: ResourceSource<'_>) -> bool {
    let target = source.target();
    let has_amount = target
        .average_value()
        .get()
        .is_some_and(|it| it > Quantity::default());
    match (source.name().text(), target.r#type().get()) {
        (_, None) => has_amount && target.average_utilization().is_missing(),
        ("cpu", Some(kind)) => has_amount && kind == "AverageValue",
        (_, Some(kind)) => kind != "Utilization",
    }
}

pub fn spec(workload: &Workload, options: Options<'_>, cx: Context<'_>) -> Result<Value, Obstacle> {
    let mut metrics = own_metrics(workload);
    metrics.extend(options.get(&HPA_METRICS)?.into_iter().flatten());
    if metrics.is_empty() {
        metrics.push(cpu(None));
    }
    let (min, max) = workload.bounds(1);
    Ok(json!({
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": workload.name},
        "minReplicas": min,
        "maxReplicas": max,
        "metrics": metrics,
        "behavior": behavior::of_hpa(workload, cx.config),
    }))
}

/// Returns the HPA metrics that KServe's fields and annotations ask for.
fn own_metrics(workload: &Workload) -> Vec<Value> {
    let settings = workload.settings();
    let annotations = workload.annotations();
    let target = settings
        .scale_target()
        .get()
        .or(annotated_target(annotations));
    // By itself, the annotation for the metric must not change the meaning of scaleTarget.
    let annotated = annotations
        .get(keys::AUTOSCALER_METRICS)
        .get()
        .filter(|name| *name == "memory" && settings.scale_target().is_missing());
    let metric = settings.scale_metric().get().or(annotated);
    match (settings.auto_scaling().if_set(), metric) {
        (Some(scaling), _) => scaling.metrics().iter().filter_map(listed).collect(),
        (None, Some("memory")) => {
            Vec::from_iter(target.map(|percent| utilization("memory", percent)))
        }
        (None, Some("concurrency" | "rps")) => Vec::new(),
        (None, None) if target.is_none() => Vec::new(),
        (None, _) => vec![cpu(target)],
    }
}

fn resource(name: &str, target: &Value) -> Value {
    json!({"type": "Resource", "resource": {"name": name, "target": target}})
}

pub fn utilization(name: &str, percent: i64) -> Value {
    resource(
        name,
        &json!({"type": "Utilization", "averageUtilization": percent}),
    )
}

fn cpu(percent: Option<i64>) -> Value {
    utilization("cpu", percent.unwrap_or(DEFAULT_CPU_UTILIZATION))
}

fn listed(metric: Metric<'_>) -> Option<Value> {
    let source = metric.resource().if_set()?;
    let target = source.target();
    let name = source.name().text();
    let mut converted = json!({});
    if aims_at_amount(source) {
        converted.set("type", target.r#type().get().unwrap_or("AverageValue"));
        converted.set_some("averageValue", target.average_value().get().as_ref());
    } else if name == "cpu" {
        return Some(cpu(target.average_utilization().get()));
    } else {
        converted.set("type", "Utilization");
        converted.set_some("averageUtilization", target.average_utilization().get());
    }
    Some(resource(name, &converted))
}
