//! How a component asks to be scaled.

use super::{
    declare::views,
    leaves::{Amount, Int32, List, Text},
    node::Node,
};

pub const SCALE_METRICS: &[&str] = &["cpu", "memory", "concurrency", "rps"];
pub const TARGET_TYPES: &[&str] = &["Utilization", "Value", "AverageValue"];

views! {
    pub AutoScaling(Node) {
        behavior: Behavior = "behavior",
        metrics: List<Metric> = "metrics",
    }

    pub Behavior(Node) as "HorizontalPodAutoscalerBehavior" {
        scale_down: ScalingRules = "scaleDown",
        scale_up: ScalingRules = "scaleUp",
    }

    pub ScalingRules(Node) {
        policies: List<ScalingPolicy> = "policies",
        select_policy: Text = "selectPolicy",
        stabilization_window_seconds: Int32 = "stabilizationWindowSeconds",
        tolerance: Amount = "tolerance",
    }

    pub ScalingPolicy(Node) {
        period_seconds: Int32 = "periodSeconds",
        r#type: Text = "type",
        value: Int32 = "value",
    }

    pub Metric(Node) {
        external: ExternalSource = "external",
        pod_metric: PodSource = "podmetric",
        resource: ResourceSource = "resource",
        r#type: Text = "type" => one_of(&["Resource", "External", "PodMetric"]) => required(),
    }

    pub MetricSource(Node) {
        target: MetricTarget = "target" => required(),
    }

    pub MetricTarget(Node) {
        average_utilization: Int32 = "averageUtilization",
        average_value: Amount = "averageValue",
        r#type: Text = "type" => one_of(TARGET_TYPES),
        value: Amount = "value",
    }

    pub ResourceSource(MetricSource) {
        name: Text = "name" => one_of(&["cpu", "memory"]) => required(),
    }

    pub ExternalSource(MetricSource) {
        authentication: Authentication = "authenticationRef",
        metric: ExternalQuery = "metric" => required(),
    }

    pub PodSource(MetricSource) {
        metric: PodQuery = "metric" => required(),
    }

    pub Query(Node) {
        query: Text = "query",
        server_address: Text = "serverAddress",
    }

    pub ExternalQuery(Query) {
        backend: Text = "backend" => one_of(&["prometheus", "graphite"]),
        namespace: Text = "namespace",
    }

    pub PodQuery(Query) {
        backend: Text = "backend" => one_of(&["opentelemetry"]),
        metric_names: List<Text> = "metricNames",
        operation_over_time: Text = "operationOverTime",
    }

    pub Authentication(Node) {
        modes: Text = "authModes",
        reference: Named = "authenticationRef" => required(),
    }

    pub Named(Node) {
        name: Text = "name" => required(),
    }
}
