//! Holds the pod templates that another manager, or another version of usher, rendered differently,
//! so that a takeover or an upgrade restarts no pod.
//!
//! When usher first sees a parent, it notes a fingerprint of what it would render for each such
//! workload. The live template stays for as long as the render has that fingerprint.

mod behaviors;
mod exceptions;
mod holds;
mod record;

pub use holds::Holds;
pub use record::{SEEN_BY, held_in};

#[cfg(test)]
mod tests;
