//! The way from a Gateway to a service: its HTTPRoute, its group, its addresses, and whether those
//! are accepted.

mod acceptance;
mod addresses;
mod gateways;
pub mod group;
pub mod held;
pub mod marks;
mod route;
pub mod routing;
pub mod territory;
