//! Turns a service's components into pod specs. This is the part of planning that can fail, so the
//! trial at admission runs it too.

pub mod annotations;
mod companion;
pub mod components;
mod expander;
mod finish;
mod image;
pub mod multinode;
pub mod oddities;
pub mod predictor;
pub mod resolver;

pub use resolver::Resolved;
