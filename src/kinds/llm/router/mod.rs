//! How requests get from a Gateway to an LLMInferenceService: its HTTPRoute, its routing group, its
//! addresses, and whether the Gateways have accepted the route and the InferencePool.

mod acceptance;
mod addresses;
mod gateways;
pub mod group;
pub mod held;
pub mod marks;
mod route;
pub mod routing;
pub mod territory;
