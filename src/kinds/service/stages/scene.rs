//! What every stage is given.

use crate::{
    object::{Mode, is_stopped, service, view::InferenceService},
    plan::{Context, Observed, Verdict},
};

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub service: InferenceService<'a>,
    pub mode: Mode,
    pub observed: &'a Observed,
    pub cx: Context<'a>,
}

impl Scene<'_> {
    pub fn is_stopped(self) -> bool {
        is_stopped(self.service.annotations().json())
    }

    /// A condition as the stored status has it.
    pub fn stored(self, condition: &str) -> Verdict {
        Verdict::find(self.service.status().json(), condition).unwrap_or_default()
    }

    pub fn predictor_name(self) -> String {
        service::predictor(self.service.json()).workload_name(self.service.name())
    }
}
