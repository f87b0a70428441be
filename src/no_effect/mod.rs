//! Every setting either acts or draws a warning. One table says which.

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
