//! Shapes: which fields an object has, and of what type. The views declare them.
//!
//! Checking the shape first lets every rule read an object without doubting its types.

mod build;
pub mod builtin;
pub mod rules;
pub mod shape;

pub use shape::{Field, Shape, Strictness};
