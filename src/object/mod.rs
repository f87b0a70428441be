//! The basic types and constants that the rest of the core uses: kinds, keys, names, shapes and
//! findings.

pub mod claim;
pub mod container;
pub mod findings;
pub(crate) mod gateways;
mod hpa_metrics;
pub mod keys;
pub mod kind;
pub mod legacy;
pub mod mode;
pub mod names;
pub mod naming;
pub mod obstacle;
pub mod options;
pub mod outline;
mod parent_kind;
pub mod path;
pub mod reasons;
pub mod rule;
pub mod schema;
pub mod service;
pub mod uri;
pub mod view;

pub use rule::Rule;

pub use findings::{Finding, Findings, Severity};
pub use kind::Kind;
pub use mode::{Mode, Scaler, is_private, is_stopped};
pub use obstacle::Obstacle;
pub use parent_kind::ParentKind;
pub use path::FieldPath;
