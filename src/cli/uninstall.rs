//! `usher uninstall`, and the part of it that the chart runs after `helm uninstall`.

use super::{
    connect::Connection,
    flags::namespace,
    output::{remark, say},
};
use crate::install::{self, Removal, Session, finalizers};
use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

#[derive(clap::Args)]
pub struct Uninstall {
    /// The namespace that usher was installed in [default: kserve, or that of the manager it took
    /// over]
    #[arg(short, long, value_parser = namespace)]
    namespace: Option<String>,

    /// Also delete every service, graph and model, the config, the stock runtimes and usher's CRDs
    #[arg(long)]
    purge: bool,

    /// Purge without asking. usher asks only if standard input is a terminal
    #[arg(short, long)]
    yes: bool,

    /// Give the cluster back to KServe even if a service would lose TLS, or move to another gateway
    /// or class
    #[arg(long)]
    force: bool,

    /// Print what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    connection: Connection,
}

impl Uninstall {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let (client, _) = self.connection.open().await?;
        let extent = if self.purge {
            install::Extent::Purge
        } else {
            install::Extent::Manager
        };
        let removal = Removal::plan(&client, self.namespace.as_deref(), extent).await?;
        let preview = || removal.actions().into_iter().chain(removal.notes());
        if removal.needs_force && !self.force {
            removal.notes().iter().for_each(|line| say(line));
            anyhow::bail!(
                "nothing was changed, since a service would lose TLS, or move to another gateway \
                 or class; see to each danger above, or add --force"
            );
        }
        if self.dry_run {
            preview().for_each(|line| say(&line));
            return Ok(ExitCode::SUCCESS);
        }
        if self.purge && !self.yes && io::stdin().is_terminal() && !removal.actions().is_empty() {
            preview().for_each(|line| remark(&line));
            anyhow::ensure!(is_confirmed()?, "nothing was changed");
        }
        removal
            .carry_out(&Session {
                client: &client,
                say: &say,
            })
            .await?;
        Ok(ExitCode::SUCCESS)
    }
}

fn is_confirmed() -> io::Result<bool> {
    write!(io::stderr(), "This cannot be undone. Go on? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

#[derive(clap::Args)]
pub struct Release {
    /// Only in these namespaces [default: all]
    #[arg(value_parser = namespace)]
    namespaces: Vec<String>,

    #[command(flatten)]
    connection: Connection,
}

impl Release {
    pub async fn run(mut self) -> anyhow::Result<ExitCode> {
        let (client, _) = self.connection.open().await?;
        self.namespaces
            .extend(self.namespaces.is_empty().then(String::new));
        for namespace in &self.namespaces {
            for registration in finalizers::release_unserved(&client, namespace).await? {
                say(&format!(
                    "a manager is registered as {registration}, so what it serves keeps its finalizers"
                ));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
