//! Everything that is particular to one kind, in a folder for each.

pub mod graph;
pub mod mesh;
pub mod runtime;
pub mod service;
pub mod trained_model;

use crate::{
    object::Kind,
    plan::{Context, Observed, Plan},
};
use serde_json::Value;

/// The function that plans a service, or a graph.
pub fn planner(kind: Kind) -> fn(&Value, &Observed, Context<'_>) -> Plan {
    if kind == Kind::InferenceGraph {
        graph::plan::plan
    } else {
        service::plan::plan
    }
}
