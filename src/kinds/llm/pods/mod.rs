//! The additions to an LLMInferenceService's merged pod templates: the model, LoRA adapters, cache
//! tiers and tracing. They are rendered into the workloads, and not injected by the pod hook.

pub mod adapters;
pub mod cache_tiers;
pub mod model;
pub mod tracing;
