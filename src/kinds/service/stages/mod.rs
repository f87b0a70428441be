//! The stages of a service's plan. Each returns a value, and reads only those of the stages before
//! it.
//!
//! `basis` comes first, then `workloads`, `health`, `routes` and `status`.

pub mod basis;
pub mod health;
mod latest;
pub mod routes;
pub mod scene;
mod shares;
pub mod status;
pub mod workloads;

#[cfg(test)]
mod tests;
