//! The spec of a workload's KEDA ScaledObject.

use super::{behavior, hpa::DEFAULT_CPU_UTILIZATION, pods::Workload};
use crate::{
    json::Json,
    object::{
        Obstacle,
        view::{ExternalSource, Metric, Node, PodSource, ResourceSource, ScalingRules},
    },
    plan::Context,
};
use serde_json::{Value, json};

pub fn spec(workload: &Workload, namespace: &str, cx: Context<'_>) -> Result<Value, Obstacle> {
    let scaling = workload.settings().auto_scaling();
    let trigger = |metric: Metric<'_>| match metric.r#type().text() {
        "External" => Ok(external_trigger(metric.external())),
        "PodMetric" => pod_trigger(metric.pod_metric(), &workload.name, namespace, cx),
        _ => Ok(resource_trigger(metric.resource())),
    };
    let triggers: Vec<Value> = scaling
        .metrics()
        .iter()
        .map(trigger)
        .collect::<Result<_, _>>()?;
    let (min, max) = workload.bounds(0);
    let mut spec = json!({
        "scaleTargetRef": {"name": workload.name},
        "minReplicaCount": min,
        "maxReplicaCount": max,
        "triggers": triggers,
    });

    let config = cx.config.autoscaler.get()?;
    let mut behavior = behavior::usable(workload);
    let windows = [
        ("scaleDown", &config.scale_down_stabilization_window_seconds),
        ("scaleUp", &config.scale_up_stabilization_window_seconds),
    ];
    for (direction, configured) in windows {
        // A stabilization window counts even where the rest of the behaviour is unusable.
        let own = scaling
            .behavior()
            .field::<ScalingRules<'_>>(direction)
            .stabilization_window_seconds()
            .get();
        if let Some(seconds) = own.or(configured.parse().ok()) {
            behavior
                .at(direction)
                .set("stabilizationWindowSeconds", seconds);
        }
    }
    if behavior.is_set() {
        let advanced = json!({
            "scalingModifiers": {},
            "horizontalPodAutoscalerConfig": {"behavior": behavior},
        });
        spec.set("advanced", advanced);
    }
    Ok(spec)
}

/// Returns a target as the user spelled it: KEDA reads `0.5`, but not the canonical `500m`.
fn spelled(amount: &Node<'_>) -> String {
    match amount.json() {
        Value::Null => "0".to_owned(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}

fn resource_trigger(source: ResourceSource<'_>) -> Value {
    let target = source.target();
    let value = match target.r#type().text() {
        "Utilization" if source.name() == "cpu" && target.average_utilization().is_missing() => {
            DEFAULT_CPU_UTILIZATION.to_string()
        }
        "Utilization" => spelled(&target.average_utilization()),
        "AverageValue" => spelled(&target.average_value()),
        _ => spelled(&target.value()),
    };
    let mut trigger = json!({"type": source.name().get(), "metadata": {"value": value}});
    trigger.set_some("metricType", target.r#type().get());
    trigger
}

fn pod_trigger(
    source: PodSource<'_>,
    deployment: &str,
    namespace: &str,
    cx: Context<'_>,
) -> Result<Value, Obstacle> {
    let metric = source.metric();
    let query = metric.query().text();
    let query = format!(r#"sum({query}{{namespace="{namespace}", deployment="{deployment}"}})"#);
    let configured = &cx.config.collector.get()?.metric_scaler_endpoint;
    let mut metadata = json!({
        "metricQuery": query,
        "targetValue": spelled(&source.target().value()),
        "scalerAddress": metric.server_address().filled().unwrap_or(configured),
    });
    metadata.set_some("operationOverTime", metric.operation_over_time().get());
    Ok(json!({"type": "external", "metadata": metadata}))
}

fn external_trigger(source: ExternalSource<'_>) -> Value {
    let metric = source.metric();
    let mut metadata = json!({
        "serverAddress": metric.server_address().text(),
        "query": metric.query().text(),
        "threshold": spelled(&source.target().value()),
    });
    if metric.backend() == "prometheus" {
        metadata.set_some("namespace", metric.namespace().filled());
    }
    metadata.set_some("authModes", source.authentication().modes().get());
    let mut trigger = json!({"type": metric.backend().text(), "metadata": metadata});
    if let Some(name) = source.authentication().reference().name().filled() {
        trigger.set("authenticationRef", json!({"name": name}));
    }
    trigger
}
