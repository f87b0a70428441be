//! Typed views over JSON. Each field's key is spelled once, here or in its kind's `view.rs`.
//!
//! Merging, drift, patches, Go's encoding and templates walk any JSON, and use no views.

pub mod children;
pub mod container;
pub mod declare;
pub mod leaves;
pub mod meta;
pub mod node;
pub mod pod;
pub mod registration;
pub mod runtime;
pub mod scaling;
pub mod security;
pub mod service;

pub use children::*;
pub use container::*;
pub(crate) use declare::views;
pub use leaves::*;
pub use meta::*;
pub use node::*;
pub use pod::*;
pub use registration::*;
pub use runtime::*;
pub use scaling::*;
pub use security::*;
pub use service::*;
