//! ServingRuntime and ClusterServingRuntime: the servers that models run on.

pub mod rules;
