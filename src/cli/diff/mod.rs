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
use crate::{
    cluster::{Client, discovery},
    config::features::{Feature, Features},
    kinds,
    object::Kind,
    offline::{Input, Inputs},
    text::printable,
};
use anyhow::{bail, ensure};
use edits::Edits;
use preview::{Question, survey};
use std::{path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Diff {
    /// Only this namespace [default: all]
    #[arg(short, long, value_parser = flags::namespace)]
    namespace: Option<String>,

    /// Preview applying these runtimes, configs, services and graphs, and show only what follows
    /// from them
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
        let mut changes = Changes::default();
        let mut inputs = self.inputs(&current)?;
        let home = self.home.as_deref();
        let mut clusters = vec![survey(&client, home, Features::with_mesh(self.modelmesh)).await?];
        if inputs.objects.iter().any(Input::is_of_llm) {
            clusters.push(survey(&client, home, Features::LLM).await?);
        } else if has_llm_services(&client).await {
            match survey(&client, home, Features::LLM).await {
                Ok(cluster) => clusters.push(cluster),
                Err(error) => remark(&format!("LLMInferenceServices are left out: {error}")),
            }
        }
        let config_of = |it| config::previewed(it, &inputs, self.config.as_deref());
        let configs = clusters
            .iter()
            .map(config_of)
            .collect::<Result<Vec<_>, _>>()?;
        // The file of --config may hold other objects, which are not to be previewed.
        if self.filename.is_empty() {
            inputs.objects.clear();
        }
        let question = Question {
            namespace: self.namespace.as_deref(),
            only_edits: !self.filename.is_empty(),
            released: self.released,
        };
        for (cluster, config) in clusters.iter().zip(&configs) {
            let edits = &Edits::of(&inputs, cluster, &client, config).await?;
            preview::answer(question, cluster, &client, config, edits, &mut changes).await?;
        }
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

/// Whether the cluster may hold an LLMInferenceService; a failed list counts as yes. Where there is
/// none, the diff reads nothing else for that kind.
async fn has_llm_services(client: &Client) -> bool {
    if !discovery::features(client, false).await.has(Feature::Llm) {
        return false;
    }
    let first = client.all(Kind::LlmService, "", "limit=1").await;
    !first.is_ok_and(|all| all.is_empty())
}

/// Returns what usher would change if it took on `work` in this cluster, with the config that is in
/// the namespace `home`.
pub async fn of_cluster(client: &Client, home: &str, work: Features) -> anyhow::Result<Changes> {
    let mut changes = Changes::default();
    let cluster = &survey(client, Some(home), work).await?;
    if kinds::parents(work).any(|(kind, _)| cluster.all(kind).next().is_some()) {
        let inputs = Inputs::default();
        let config = &config::previewed(cluster, &inputs, None)?;
        let edits = &Edits::of(&inputs, cluster, client, config).await?;
        preview::answer(
            Question::default(),
            cluster,
            client,
            config,
            edits,
            &mut changes,
        )
        .await?;
    }
    Ok(changes)
}
