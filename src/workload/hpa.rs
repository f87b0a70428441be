//! The spec of a workload's HorizontalPodAutoscaler.

use super::pods::Workload;
use crate::{
    json::Json,
    object::view::{Metric, MetricTarget},
};
use serde_json::{Value, json};

pub const DEFAULT_CPU_UTILIZATION: i64 = 80;

pub fn spec(workload: &Workload) -> Value {
    let settings = workload.settings();
    let target = settings.scale_target().get();
    let mut metrics: Vec<Value> = match (
        settings.auto_scaling().if_set(),
        settings.scale_metric().get(),
    ) {
        (Some(scaling), _) => scaling.metrics().iter().filter_map(listed).collect(),
        (None, None | Some("cpu")) => vec![cpu(target)],
        (None, Some("memory")) => {
            Vec::from_iter(target.map(|percent| utilization("memory", percent)))
        }
        (None, Some(_)) => Vec::new(),
    };
    if metrics.is_empty() {
        metrics.push(cpu(None));
    }
    let (min, max) = workload.bounds(1);
    json!({
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": workload.name},
        "minReplicas": min,
        "maxReplicas": max,
        "metrics": metrics,
        "behavior": {},
    })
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
    let target = metric.resource().target();
    match metric.resource().name().text() {
        "cpu" => Some(cpu(target.average_utilization().get())),
        "memory" => Some(resource("memory", &memory_target(target))),
        _ => None,
    }
}

fn memory_target(target: MetricTarget<'_>) -> Value {
    let mut converted = json!({"type": target.r#type().get()});
    if target.r#type() == "Utilization" {
        converted.set_some("averageUtilization", target.average_utilization().get());
    } else {
        converted.set_some("averageValue", target.average_value().get().as_ref());
    }
    converted
}
