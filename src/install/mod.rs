//! Putting usher into a cluster and taking it out again.

mod compare;
pub mod existing;
pub mod files;
mod finalizers;
pub mod manifests;
mod preflight;
pub mod probe;
mod purge;
mod record;
mod remove;
pub mod session;
mod steps;
pub mod take_over;
mod trust;
mod usage;
pub mod values;

pub use session::{InstallError, Session, Step, describe};

pub use existing::current_image;
pub use remove::{Extent, Removal};
pub use steps::{Manner, install, printable};
