//! `usher diff`: the controller's plans, compared with the cluster and never written.

mod changes;
mod compare;
mod config;
mod edits;
mod preview;

pub use changes::Changes;

use super::{
    connect::Connection,
    files, flags,
    output::{counted, print, remark},
};
use crate::{cluster::Client, config::features::Features, kinds, offline::Inputs, text::printable};
use anyhow::{bail, ensure};
use edits::Edits;
use preview::{Question, survey};
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Diff {
    /// Only this namespace [default: all]
    #[arg(short, long, value_parser = flags::namespace)]
    namespace: Option<String>,

    /// Preview applying these runtimes, services and graphs, and show only what follows from them
    #[arg(short, long, value_name = "FILE")]
    filename: Vec<PathBuf>,

    /// Preview this inferenceservice-config or model-serving-config ConfigMap in place of the
    /// cluster's
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The namespace of the cluster's config [default: the only one that has one, else kserve]
    #[arg(long, value_parser = flags::namespace, value_name = "NAMESPACE")]
    home: Option<String>,

    /// Show what would change if no pod template were held
    #[arg(long)]
    released: bool,

    /// Include what ModelMesh mode would change
    #[arg(long)]
    modelmesh: bool,

    #[command(flatten)]
    connection: Connection,
}

impl Diff {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let (client, current) = self.connection.open().await?;
        let mut inputs = self.inputs(&current)?;
        let features = Features {
            mesh: self.modelmesh,
        };
        let cluster = &survey(&client, self.home.as_deref(), features).await?;
        let config = &config::previewed(cluster, &inputs, self.config.as_deref())?;
        // The file of --config may hold other objects, which are not meant.
        if self.filename.is_empty() {
            inputs.objects.clear();
        }
        let edits = &Edits::of(&inputs, cluster, &client, config).await?;
        let question = Question {
            namespace: self.namespace.as_deref(),
            only_edits: !self.filename.is_empty(),
            released: self.released,
        };
        let changes = preview::answer(question, cluster, &client, config, edits).await?;
        print(&printable(&changes.text))?;
        for workload in &changes.held {
            remark(&format!(
                "{workload} is held, and keeps its pods; --released shows what differs"
            ));
        }
        changes.restarts.iter().for_each(|restart| remark(restart));
        remark(&format!(
            "{} would change; {} would lose pods",
            counted(changes.objects.len(), "object"),
            counted(changes.restarts.len(), "workload")
        ));
        Ok(ExitCode::from(u8::from(!changes.objects.is_empty())))
    }

    fn inputs(&self, current: &str) -> anyhow::Result<Inputs> {
        let namespace = self.namespace.as_deref().unwrap_or(current);
        let paths = self.filename.iter().chain(&self.config);
        let (inputs, whole) = files::read(paths, namespace);
        ensure!(whole, "nothing was compared");
        if let Some(fault) = inputs.unreadable.first() {
            let file = &inputs.files[fault.file].name;
            bail!("{file}: {}; usher check shows where", fault.message);
        }
        let has_any = self.filename.is_empty() || inputs.objects.iter().any(|it| it.is_checked());
        ensure!(
            has_any,
            "the files hold no runtime, service, graph or config of KServe's"
        );
        Ok(inputs)
    }
}

/// What usher would change if it ran on this cluster now. Its config is in `home`.
pub async fn of_cluster(client: &Client, home: &str) -> anyhow::Result<Changes> {
    let features = Features::default();
    let cluster = &survey(client, Some(home), features).await?;
    if kinds::parents(features).all(|(kind, _)| cluster.all(kind).next().is_none()) {
        return Ok(Changes::default());
    }
    let inputs = Inputs::default();
    let config = &config::previewed(cluster, &inputs, None)?;
    let edits = &Edits::of(&inputs, cluster, client, config).await?;
    preview::answer(Question::default(), cluster, client, config, edits).await
}
