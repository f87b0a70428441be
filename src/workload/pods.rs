//! One set of pods, before it is dressed as a Deployment or a Knative Service.

use serde_json::Value;

/// The fields of a component that its Deployment, Service and autoscaler are made from.
pub const SETTINGS: &[&str] = &[
    "autoScaling",
    "batcher",
    "canaryTrafficPercent",
    "containerConcurrency",
    "deploymentStrategy",
    "logger",
    "maxReplicas",
    "minReplicas",
    "scaleMetric",
    "scaleTarget",
    "timeout",
];

/// One set of pods, before it is dressed as a Deployment or a Knative Service.
#[derive(Debug, Default)]
pub struct Workload {
    pub name: String,
    pub labels: Value,
    pub annotations: Value,
    pub pod: Value,
    pub settings: Value,
    pub workers: Option<Box<Workload>>,
}
