//! The stages of a service's plan. Each stage returns a value, and reads only the results of
//! earlier stages.
//!
//! `resolution` comes first, then `workloads`, `health`, `routes` and `status`.

pub mod health;
pub mod input;
mod latest;
pub mod resolution;
pub mod routes;
mod shares;
pub mod status;
pub mod workloads;

#[cfg(test)]
mod tests;
