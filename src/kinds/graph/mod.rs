//! InferenceGraph: a router that passes each request through several services.

pub mod encoding;
pub mod endpoint;
pub mod plan;
pub mod rules;
