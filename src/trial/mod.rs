//! Judges the children and pods that an object renders to, by the rules of their receivers: the API
//! server, Knative and KEDA.
//!
//! A fault refuses the object only if it lies in a field that the user wrote, and no runtime,
//! config or flag could mend it. Any other fault draws a warning.

mod faults;
mod form;
mod keda;
mod knative;
mod kubernetes;
mod listening;
mod origin;
mod overruled;
mod pod_security;
pub mod pod_set;
mod rendered;
mod room;
mod rules;
mod shadows;

pub use pod_set::{PodRole, PodSet, RuntimeChoice, Written};
pub use rendered::{Rendered, Trial};
pub use rules::{CANNOT_RENDER, POD_RULES, all, judge};
