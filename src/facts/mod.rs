//! What is known about the cluster. A fact may be unknown, which is not the same as absent.

pub mod catalog;
pub mod fact;
pub mod given;
pub mod local_cache;
pub mod runtime;
pub mod runtime_choice;
pub mod secret;
pub mod security_level;
pub mod source;
pub mod storage_choice;
pub mod storage_container;
#[cfg(test)]
pub mod tests;
pub mod without_credentials;

pub use catalog::Catalog;
pub use fact::Fact;
pub use source::{Facts, Services};
