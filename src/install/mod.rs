//! Putting usher into a cluster and taking it out again.

pub mod choices;
mod compare;
pub mod existing;
pub mod files;
pub mod finalizers;
mod former_hooks;
pub mod kubernetes_version;
pub mod manifests;
mod preflight;
pub mod probe;
pub mod progress;
mod purge;
mod record;
mod remove;
pub mod session;
mod steps;
mod survey;
pub mod take_over;
mod trust;
mod usage;
pub mod values;

pub use session::{InstallError, Session, Step, describe};

pub use remove::{Extent, Removal};
pub use steps::{Manner, install, printable, publishes_nothing};
