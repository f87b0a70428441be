//! Each kind of route to a service. `stages::routes` chooses among them.

pub mod entrance;
pub mod gateway;
pub mod hosts;
pub mod ingress;
pub mod istio;
pub mod marks;
pub mod routing;
