//! What a service's pods get besides their merged template. No pod hook takes part.

pub mod adapters;
pub mod cache_tiers;
pub mod model;
pub mod tracing;
