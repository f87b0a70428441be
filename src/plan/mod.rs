//! What every kind's planning is made of: the plan, what was observed, conditions, and drift.
//!
//! A plan is a function of the object, the config, the facts and the children as last seen. The
//! controller applies it and plans again until nothing is left to write, so a route that waits for
//! a workload needs no state of its own.

pub mod child_kinds;
pub mod claims;
pub mod conditions;
pub mod context;
pub mod drift;
pub mod event;
pub mod exposure;
pub mod hold;
pub mod new_child;
pub mod notes;
pub mod observed;
pub mod readiness;
pub mod references;
pub mod rollout;
pub mod standing;
pub mod trouble;
pub mod wanted;

pub use child_kinds::ChildKind;

pub use conditions::{Conditions, State, Verdict};
pub use context::Context;
pub use event::Event;
pub use new_child::{ChildId, child, marks, missing_api};
pub use observed::{Failure, Observed};
pub use wanted::{CertificateOrder, ConfigMap, Plan};
