//! The shape of each kind: which fields it has, and of what type.
//!
//! Checking it first lets every rule read an object without doubting its types.

pub mod builtin;
pub mod kinds;
pub mod shape;

pub use shape::{Shape, Strictness};
