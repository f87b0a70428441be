//! One set of pods on trial, with the places that it was made from.

use crate::{
    facts::runtime::Runtime,
    object::view::{Container, Node, Object, PodSpec, PredictorSpec},
    workload::Workload,
};
use serde_json::Value;

pub struct PodSet<'a> {
    pub workload: Workload,
    pub written: Written<'a>,
    /// The stable predictor's, for a canary.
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
    /// They have no Service or autoscaler of their own.
    Workers,
    /// A graph's, whose spec has only a few of a pod's fields.
    Router,
    /// An LLMInferenceService's servers or its scheduler. The pod hook does not see them, and their
    /// kind makes their Service and their scaler in its own way.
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
    /// For a graph, its spec.
    pub component: PredictorSpec<'a>,
    pub pod: PodSpec<'a>,
    /// The first container, where that is not written in the list of containers.
    pub server: Container<'a>,
}

/// What the pods take from a runtime.
#[derive(Clone, Copy)]
pub enum RuntimeChoice<'a> {
    None,
    /// They need a runtime, and none was found.
    Missing,
    Runtime(&'a Runtime),
    /// They have no runtime, but presets and configs, which may change as a runtime may.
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

    /// The runtime's part of the pod.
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
