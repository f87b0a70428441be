//! usher: a replacement for KServe's controller manager. `ARCHITECTURE.md` has the map.

// The shell: async, and all I/O.
mod certificates;
mod cli;
mod cluster;
mod controller;
mod doctor;
mod install;
mod server;
mod telemetry;

// The core: pure functions of an object, the config and the facts.
mod admit;
mod config;
mod facts;
mod go;
mod inject;
mod json;
mod kinds;
mod manifest;
mod no_effect;
mod object;
mod offline;
mod plan;
mod rules;
mod text;
mod trial;
mod workload;

#[doc(hidden)]
pub mod api;

pub use cli::run;

/// Property tests try the same inputs at each run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
