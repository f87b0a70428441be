//! One rendered set of pods in a trial, with the user's fields and the runtime that it came from.

use crate::{
    facts::runtime::Runtime,
    object::view::{Container, Node, Object, PodSpec, PredictorSpec},
    workload::Workload,
};
use serde_json::Value;

pub struct PodSet<'a> {
    pub workload: Workload,
    pub written: Written<'a>,
    /// Where the user describes the stable predictor, if these pods are a canary's.
    pub inherited: Option<Written<'a>>,
    pub runtime_choice: RuntimeChoice<'a>,
    pub role: PodRole,
    /// The spec of a pod as it would leave the pod hook.
    pub admitted: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PodRole {
    /// A component or a canary of a service.
    Component,
    /// The workers of a multi-node predictor, which have no Service or autoscaler of their own.
    Workers,
    /// The router of an InferenceGraph, whose spec has only a few of a pod's fields.
    Router,
    /// An LLMInferenceService's servers or its scheduler. The pod hook does not see these pods, and
    /// their Service and scaler do not come from `workload::standard`.
    Llm,
}

impl PodRole {
    /// Whether `workload::standard` gives such pods a Deployment, a Service and a scaler.
    pub fn has_standard_children(self) -> bool {
        matches!(self, PodRole::Component | PodRole::Router)
    }
}

/// Where in the object the user describes some pods.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub object: Object<'a>,
    /// The spec of the component, or for an InferenceGraph the graph's own spec.
    pub component: PredictorSpec<'a>,
    pub pod: PodSpec<'a>,
    /// The first container, if the user describes it outside the list of containers, as under
    /// `model`.
    pub server: Container<'a>,
}

/// The runtime that a set of pods takes its defaults from, or why it has none.
#[derive(Clone, Copy)]
pub enum RuntimeChoice<'a> {
    None,
    /// The pods need a runtime, and none was found.
    Missing,
    Runtime(&'a Runtime),
    /// The pods have no runtime. Their defaults come from LLMInferenceServiceConfigs, including
    /// presets, which can change later just as a runtime can.
    Configs,
}

impl<'a> PodSet<'a> {
    pub fn new(workload: Workload, written: Written<'a>, role: PodRole) -> PodSet<'a> {
        PodSet {
            workload,
            written,
            inherited: None,
            runtime_choice: RuntimeChoice::None,
            role,
            admitted: Value::Null,
        }
    }

    pub fn admitted(&self) -> PodSpec<'_> {
        PodSpec::of(&self.admitted)
    }

    /// Returns the runtime's name and its part of the pod, which for workers is its `workerSpec`.
    pub fn runtime_pod(&self) -> Option<(&'a str, Node<'a>)> {
        let RuntimeChoice::Runtime(runtime) = self.runtime_choice else {
            return None;
        };
        let spec = runtime.view();
        let pod = if self.role == PodRole::Workers {
            spec.worker_spec().view()
        } else {
            spec.view()
        };
        Some((&runtime.name, pod))
    }
}
