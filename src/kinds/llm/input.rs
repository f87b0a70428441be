//! `PlanInput`, the input that every step of planning an LLMInferenceService takes.

use super::{
    merged::Merged,
    names,
    view::{Llm, Spec},
};
use crate::{
    json::{
        Json,
        size::{Budget, Size},
    },
    object::{Kind, Obstacle},
    plan::{Context, Observed, child},
};
use serde_json::Value;
use std::cell::Cell;

pub type Children = Vec<(Kind, Value)>;

#[derive(Clone, Copy)]
pub struct PlanInput<'a> {
    /// The service as it is stored, without its configs.
    pub service: Llm<'a>,
    /// The service's spec, merged with its presets and configs.
    pub spec: Spec<'a>,
    pub observed: &'a Observed,
    pub cx: Context<'a>,
    /// What is left of the service's size budget. Any data that is copied many times into the
    /// children or the status is deducted from this budget.
    pub budget: &'a Cell<Budget>,
}

impl<'a> PlanInput<'a> {
    pub fn new(
        service: Llm<'a>,
        merged: &'a Merged,
        observed: &'a Observed,
        cx: Context<'a>,
    ) -> PlanInput<'a> {
        PlanInput {
            service,
            spec: Spec::of(&merged.spec),
            observed,
            cx,
            budget: &merged.budget,
        }
    }

    /// Takes `size` from the service's budget, or fails if too little is left. Call this before
    /// making something of that size.
    pub fn spend(self, size: Size) -> Result<(), Obstacle> {
        let mut budget = self.budget.get();
        let outcome = budget.spend(size);
        self.budget.set(budget);
        Ok(outcome?)
    }

    pub fn name(self) -> &'a str {
        self.service.name()
    }

    pub fn namespace(self) -> &'a str {
        self.service.namespace()
    }

    /// Returns the live child of this kind and name, or null if there is none.
    pub fn live(self, kind: Kind, name: &str) -> &'a Value {
        self.observed.get(kind, name).unwrap_or(&Value::Null)
    }

    /// Builds a child of the service. `body` holds its top-level fields other than the metadata.
    pub fn child(self, kind: Kind, name: &str, labels: &Value, body: Value) -> (Kind, Value) {
        let mut child = child(kind, name, self.service.json(), labels, &Value::Null);
        if let Value::Object(fields) = body {
            fields
                .into_iter()
                .for_each(|(key, value)| child.set_some(&key, value));
        }
        (kind, child)
    }

    /// Builds a child of the service with a `spec`. `marks` are its labels and its annotations.
    pub fn marked(self, kind: Kind, name: &str, marks: [&Value; 2], spec: Value) -> (Kind, Value) {
        let mut child = child(kind, name, self.service.json(), marks[0], marks[1]);
        child.set("spec", spec);
        (kind, child)
    }

    /// Builds a child of the service with labels and a `spec`, and no annotations.
    pub fn labelled(self, kind: Kind, name: &str, labels: &Value, spec: Value) -> (Kind, Value) {
        self.marked(kind, name, [labels, &Value::Null], spec)
    }

    /// Returns the name of the InferencePool that the route sends requests to, if the service has a
    /// scheduler.
    pub fn pool(self) -> String {
        let foreign = self.spec.scheduler().foreign_pool();
        foreign.map_or_else(|| names::pool(self.name()), str::to_owned)
    }

    /// Returns the name of the scheduler's Service.
    pub fn picker(self) -> String {
        let scheduler = self.spec.scheduler();
        match scheduler.pool().spec().picker().name().filled() {
            Some(named) if scheduler.foreign_pool().is_none() => named.to_owned(),
            _ => names::child(self.name(), "-epp-service"),
        }
    }

    /// Returns the cluster-local host name of a Service in the LLMInferenceService's namespace.
    pub fn host(self, service: &str) -> String {
        self.cx.config.site.service_host(service, self.namespace())
    }
}
