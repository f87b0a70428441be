//! Decides locally whether a live child is as wanted, and if not, what it should become.
//!
//! This is a three-way merge in which `managedFields` says what usher set before. A wanted field is
//! set. An unwanted field is removed if usher or KServe set it, and kept if another tool set it or
//! it is a default of the API server.

pub mod adoption;
pub mod change;
pub mod defaults;
pub mod knative;
pub mod merge;
pub mod ownership;
pub mod rewrites;

pub use adoption::{controller_of, holder_of, is_adoptable, is_of_mesh};
pub use change::{TemplateUpdate, essence, needs_remaking, restarts_pods};
pub use ownership::{FIELD_MANAGER, Writer, claim, is_claimed, is_scaled_by_hand, was_given_back};
pub use rewrites::Rewrites;

#[cfg(test)]
mod tests;
