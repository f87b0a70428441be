//! The settings of an install. The chart takes the same ones, and its `values.yaml` explains each.

pub mod assignment;
pub mod image;
mod layers;
mod schema;
mod view;

pub use layers::{complete, overlay};
pub use schema::{check, json_schema};
pub use view::{Values, defaults};
