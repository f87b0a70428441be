//! The parts of the controller that concern only LLMInferenceServices and their configs.

mod configs;
pub mod migration;
pub mod readers;
pub mod wake;
