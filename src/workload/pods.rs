//! One set of pods, before it becomes a Deployment or a Knative Service.

use crate::object::view::{ComponentSpec, Node, PodSpec, StringMap};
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

/// One set of pods, before it becomes a Deployment or a Knative Service.
#[derive(Debug, Default)]
pub struct Workload {
    pub name: String,
    pub labels: Value,
    pub annotations: Value,
    pub pod: Value,
    pub settings: Value,
    pub workers: Option<Box<Workload>>,
}

impl Workload {
    pub(crate) fn settings(&self) -> ComponentSpec<'_> {
        ComponentSpec::of(&self.settings)
    }

    /// Returns the fewest and the most replicas, for a scaler that cannot go below `floor`.
    pub(crate) fn bounds(&self, floor: i64) -> (i64, i64) {
        let min = self.settings().min_replicas().get().unwrap_or(1).max(floor);
        let max = self.settings().max_replicas().get().unwrap_or(0).max(min);
        (min, max)
    }

    pub(crate) fn labels(&self) -> StringMap<'_> {
        Node::of(&self.labels).view()
    }

    pub(crate) fn annotations(&self) -> StringMap<'_> {
        Node::of(&self.annotations).view()
    }

    pub(crate) fn pod(&self) -> PodSpec<'_> {
        PodSpec::of(&self.pod)
    }
}
