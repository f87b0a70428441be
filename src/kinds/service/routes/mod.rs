//! How requests reach a service.

pub mod choice;
pub mod gateway;
pub mod hosts;
pub mod ingress;
pub mod istio;
pub mod routing;
