//! The rules for an LLMInferenceService, and for a config.

pub mod config;
mod devices;
mod merged;
mod model;
mod rendered;
mod router;
mod scaling;
pub mod service;
mod stages;
pub mod written;
