//! The command line.

mod audit;
mod background;
mod check;
mod connect;
mod diff;
mod doctor;
mod files;
mod flags;
mod generate;
mod install;
mod listing;
mod output;
mod parts;
mod render;
mod serve;
mod standalone;
mod status;
mod take_over;
mod uninstall;
mod values;
mod wait;

use clap::{CommandFactory, Parser, Subcommand};
use output::{print, remark};
use std::{ffi::OsString, process::ExitCode};

#[derive(Parser)]
#[command(
    name = "usher",
    version,
    about = "A drop-in replacement for KServe's controller manager"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the admission hooks and the reconcilers
    Serve(flags::Serve),
    /// Say what admission would say of some manifests. Exits with 0 if clean, 1 on findings, 2 if
    /// it could not run
    Check(check::Check),
    /// Print the children that the controller would make for some manifests
    Render(render::Render),
    /// Show what usher would change in a cluster. Exits with 0 if nothing, 1 if something, 2 if it
    /// could not run
    Diff(diff::Diff),
    /// Install usher, or have it take over from KServe's manager
    Install(install::Install),
    /// Remove usher, and leave the models running
    Uninstall(uninstall::Uninstall),
    /// Take usher's finalizers off, so that services can be deleted with no manager
    #[command(hide = true)]
    ReleaseFinalizers(uninstall::Release),
    /// Check an install or a namespace, or say why one service is not ready
    Doctor(doctor::Doctor),
    /// List the services and graphs, the broken ones first. Exits with 0 if none is broken, 1 if
    /// some are, 2 if it could not look
    Status(status::Status),
    /// Wait until the latest edit of a service serves. Exits with 0 once it does, 1 if it cannot, 2
    /// if it could not look
    Wait(wait::Wait),
    /// Print a shell's completion script
    Completion { shell: clap_complete::Shell },
    /// Write the kustomize and Helm files, or the reference pages, into a folder
    #[command(hide = true)]
    Generate(generate::Generate),
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    // A command whose exit code 1 is an answer exits with 2 when it fails.
    let (outcome, failure) = match Cli::parse_from(flags::as_go_reads(arguments)).command {
        Command::Serve(flags) => (serve::run(flags), 1),
        Command::Check(flags) => (block_on(flags.run()), 2),
        Command::Render(flags) => (flags.run(), 2),
        Command::Diff(flags) => (block_on(flags.run()), 2),
        Command::Install(flags) => (block_on(flags.run()), 1),
        Command::Uninstall(flags) => (block_on(flags.run()), 1),
        Command::ReleaseFinalizers(flags) => (block_on(flags.run()), 1),
        Command::Doctor(flags) => (block_on(flags.run()), 2),
        Command::Status(flags) => (block_on(flags.run()), 2),
        Command::Wait(flags) => (block_on(flags.run()), 2),
        Command::Completion { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "usher", &mut script);
            (
                print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS),
                1,
            )
        }
        Command::Generate(flags) => (flags.run(), 1),
    };
    outcome.unwrap_or_else(|error| {
        remark(&format!("usher: {error:#}"));
        ExitCode::from(failure)
    })
}

fn block_on(work: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(work)
}
