//! From a set of pods to the children that run them. Services and graphs share this.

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
