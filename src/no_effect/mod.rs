//! Warns of settings that have no effect. One table gives the conditions under which each field,
//! annotation, label and config key acts.

pub mod config_keys;
pub mod judge;
pub mod losses;
pub mod meanings;
mod needs;
pub mod setting;
pub mod situation;
pub mod table;

pub use judge::NO_EFFECT;
pub use situation::{Holder, Situation};

#[cfg(test)]
mod tests;
