//! JSON of any shape: reading and writing it, measuring it, and comparing it.
//!
//! Objects stay JSON from wire to wire, so a field that usher has never heard of survives every
//! edit.

pub mod access;
pub mod patch;
pub mod size;

pub use access::{Json, only, union, without};
