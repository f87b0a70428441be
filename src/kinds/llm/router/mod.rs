//! The way from a Gateway to a service: its HTTPRoute, its group, its addresses, and whether those
//! are accepted.

mod acceptance;
mod addresses;
mod gateways;
pub mod group;
mod route;
pub mod routing;
