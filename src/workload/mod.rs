//! Renders a set of pods into the children that run them, for InferenceServices and graphs alike.

pub mod behavior;
pub mod ca_bundle;
pub mod collector;
pub mod exposure;
pub mod host;
pub mod hpa;
pub mod keda;
pub mod knative;
pub mod pods;
pub mod protection;
pub mod scaling;
pub mod standard;

pub use host::public_host;
pub use pods::{SETTINGS, Workload};
