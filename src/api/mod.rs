//! What the rest of the core is written in: kinds, keys, views over objects, facts and findings.
//!
//! Objects stay JSON from the wire to the wire, so a field that usher has never heard of survives
//! every edit.

pub mod container;
pub mod facts;
pub mod findings;
pub mod go;
pub mod json;
pub mod keys;
pub mod kind;
pub mod merge;
pub mod names;
pub(crate) mod outline;
pub mod patch;
pub mod quantity;
pub mod runtime;
pub mod schema;
pub mod secret;
pub mod service;
pub(crate) mod size;
pub mod storage;
pub mod template;

pub use facts::{Catalog, Fact, Facts};
pub use findings::{FieldPath, Findings, quoted};
pub use json::Json;
pub use kind::Kind;
pub use quantity::Quantity;
