//! The state that is kept while a service's components are turned into pods.

use crate::{
    facts::runtime::Runtime,
    json::{Json, size::Budget},
    object::{
        FieldPath, Findings, Mode, Obstacle,
        legacy::LEGACY,
        naming::Naming,
        reasons,
        service::{COMPONENT_FIELDS, Component, Role},
        view::InferenceService,
    },
    plan::Context,
    workload::Workload,
};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Debug)]
pub struct Resolved {
    /// The service's labels, with those that its runtime adds.
    pub labels: Value,
    /// The runtime's name, and whether it is cluster-wide.
    pub runtime: Option<(String, bool)>,
    /// The components in order, up to the first that cannot be resolved.
    pub components: Vec<(Role, Workload)>,
    pub obstacle: Option<Obstacle>,
    pub canaries: Vec<Result<Workload, Obstacle>>,
    /// The warnings about output that runs but is probably not what was meant.
    pub oddities: Findings,
}

pub struct Resolver<'a> {
    pub service: InferenceService<'a>,
    pub mode: Mode,
    pub naming: Naming,
    pub cx: Context<'a>,
    pub out: Resolved,
    pub budget: Budget,
    /// The record of obstacles and runtimes. It is set at admission, where the work goes on past an
    /// obstacle so that the next is found too.
    pub survey: Option<Survey<'a>>,
}

#[derive(Default)]
pub struct Survey<'a> {
    pub obstacles: Vec<Obstacle>,
    /// The runtime of the stable predictor, under `None`, and of each canary, under its index.
    pub runtimes: BTreeMap<Option<usize>, &'a Runtime>,
}

impl Resolved {
    pub(crate) fn pods_of(&self, component: Component<'_>) -> Option<&Workload> {
        if let Some(index) = component.canary {
            return self.canaries.get(index)?.as_ref().ok();
        }
        let mut all = self.components.iter();
        let (_, pods) = all.find(|(role, _)| *role == component.role)?;
        Some(pods)
    }
}

impl Resolver<'_> {
    /// Returns a step's value as `Some`, or its obstacle as the error that ends the work. If
    /// `survey` is set, as at admission, an obstacle other than `TOO_LARGE` is recorded there
    /// instead, and the result is `Ok(None)`.
    pub fn pass<T>(&mut self, outcome: Result<T, Obstacle>) -> Result<Option<T>, Obstacle> {
        match (outcome, &mut self.survey) {
            (Ok(value), _) => Ok(Some(value)),
            (Err(obstacle), Some(survey)) if obstacle.reason != reasons::TOO_LARGE => {
                survey.obstacles.push(obstacle);
                Ok(None)
            }
            (Err(obstacle), _) => Err(obstacle),
        }
    }
}

pub(super) fn invalid(path: FieldPath, message: impl Into<String>) -> Obstacle {
    Obstacle::new(reasons::INVALID_PREDICTOR_SPEC, path, message)
}

/// Returns the fields of a component, or of its `workerSpec`, that belong to a pod's spec.
pub(super) fn pod_of(component: &Value) -> Value {
    let is_of_pod = |key: &str| {
        !COMPONENT_FIELDS.contains(&key) && LEGACY.iter().all(|legacy| legacy.key != key)
    };
    let fields = component.entries().filter(|(key, _)| is_of_pod(key));
    fields.map(|(key, value)| (key, value.clone())).collect()
}
