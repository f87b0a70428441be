//! The command line.

mod connect;
mod flags;
mod serve;
mod standalone;

use clap::{Parser, Subcommand};
use std::{ffi::OsString, process::ExitCode};

#[derive(Parser)]
#[command(name = "usher", version, about = "A drop-in replacement for KServe's controller manager")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the admission hooks and the reconcilers
    Serve(flags::Serve),
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let outcome = match Cli::parse_from(flags::as_go_reads(arguments)).command {
        Command::Serve(flags) => serve::run(flags),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("usher: {error:#}");
        ExitCode::FAILURE
    })
}
