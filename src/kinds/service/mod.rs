//! InferenceService: a predictor, with a transformer, an explainer and canaries around it.

pub mod defaults;
pub mod model_status;
pub mod plan;
pub mod pods;
pub mod routes;
pub mod rules;

#[cfg(test)]
mod tests;
