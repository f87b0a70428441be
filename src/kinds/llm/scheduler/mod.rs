//! The scheduler, or endpoint picker: it chooses a model server for each request of a Gateway.

pub mod children;
mod plugins;
mod rewrites;
pub mod settings;
