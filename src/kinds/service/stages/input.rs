//! What every stage is given.

use crate::{
    object::{
        Kind, Mode, is_stopped,
        naming::Naming,
        service::{self, Component},
        view::InferenceService,
    },
    plan::{Context, Observed, Verdict},
};
use serde_json::Value;

#[derive(Clone, Copy)]
pub struct PlanInput<'a> {
    pub service: InferenceService<'a>,
    pub mode: Mode,
    pub naming: Naming,
    pub observed: &'a Observed,
    pub cx: Context<'a>,
}

impl<'a> PlanInput<'a> {
    pub fn new(service: &'a Value, mode: Mode, observed: &'a Observed, cx: Context<'a>) -> Self {
        let kinds = [Kind::Deployment, Kind::KnativeService, Kind::Service];
        let exists = |name: &str| kinds.iter().any(|kind| observed.get(*kind, name).is_some());
        PlanInput {
            service: InferenceService::of(service),
            mode,
            naming: Naming::of(service, exists),
            observed,
            cx,
        }
    }

    pub fn name_of(self, component: Component<'_>) -> String {
        self.naming.workload(component, self.service.name())
    }

    pub fn is_stopped(self) -> bool {
        is_stopped(self.service.annotations().json())
    }

    /// Returns a condition as the service's stored status has it.
    pub fn stored(self, condition: &str) -> Verdict {
        Verdict::find(self.service.status().json(), condition).unwrap_or_default()
    }

    pub fn predictor_name(self) -> String {
        self.name_of(service::predictor(self.service.json()))
    }
}
