//! Decides locally whether a live child is as wanted, and if not, what it should become.
//!
//! A three-way merge in which `managedFields` says what usher set before. A field that is wanted is
//! set. One that is not is removed if it is usher's or KServe's, and kept if it is another tool's
//! or a default of the API server.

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
