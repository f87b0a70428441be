//! usher: a replacement for KServe's controller manager. `ARCHITECTURE.md` has the map.
//!
//! The library exists for the binary, its tests and its benchmarks. It is not a stable interface.

// The shell: async, and all I/O.
mod certificates;
pub mod cli;
mod cluster;
mod controller;
mod doctor;
mod install;
mod server;
mod telemetry;

// The core: pure functions of an object, the config and the facts.
pub mod admit;
pub mod api;
pub mod config;
pub mod inject;
pub mod manifest;
pub mod mesh;
pub mod offline;
pub mod render;
pub mod status;
