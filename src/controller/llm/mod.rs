//! What the controller does for LLMInferenceServices and their configs alone.

mod configs;
pub mod migration;
pub mod readers;
pub mod wake;
