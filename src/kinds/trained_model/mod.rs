//! TrainedModel: one of the many models that a multi-model service loads.

pub mod plan;
pub mod rules;
