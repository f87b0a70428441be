//! From a service's components to their pods. This is the part of planning that can fail, and
//! admission tries it.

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
