//! `usher check`.

use super::{
    audit,
    connect::{self, Connection},
    files::Files,
    flags,
    output::{counted, print, remark, wants_colour},
};
use crate::{
    cluster::{self, Client, Cluster, Target},
    config::{Config, features::Features},
    facts::{
        Facts,
        given::{Given, Over},
    },
    json::Json,
    object::{Findings, Kind, Mode, Severity, keys, rule::RuleId},
    offline::{self, Input, Inputs, report, rule_book, sarif},
    text::nearest,
};
use anyhow::Context;
use serde_json::Value;
use std::process::ExitCode;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(clap::Args)]
#[command(mut_arg("paths", |files| files.required_unless_present("cluster")))]
pub struct Check {
    #[command(flatten)]
    files: Files,

    /// How to print the findings
    #[arg(long, short = 'o', alias = "output", default_value = "text")]
    format: Format,

    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,

    /// Say nothing of a rule. It may be given several times
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule_id)]
    allow: Vec<RuleId>,

    /// The cluster's default mode [default: the config's, else Standard]
    #[arg(long, value_parser = flags::mode)]
    mode: Option<Mode>,

    /// Take the config, the runtimes and the stored objects from a cluster. With no files, check
    /// every stored object. Nothing is written
    #[arg(long)]
    cluster: bool,

    #[command(flatten)]
    connection: Connection,
}

fn rule_id(text: &str) -> Result<RuleId, String> {
    let book = rule_book::by_id();
    book.get(text)
        .map(|rule| rule.id)
        .ok_or_else(|| match nearest(text, book.keys().copied()) {
            Some(meant) => format!("there is no such rule; did you mean {meant}?"),
            None => "there is no such rule; `usher check -o json` gives the rule of each finding"
                .to_owned(),
        })
}

fn checked(inputs: &Inputs) -> impl Iterator<Item = &Input> {
    inputs.objects.iter().filter(|input| input.is_checked())
}

impl Check {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        anyhow::ensure!(
            self.cluster || !self.connection.is_given(),
            "--context and --kubeconfig have no effect without --cluster; add that"
        );
        let connected = if self.cluster {
            Some(self.connection.open().await?)
        } else {
            None
        };
        let (mut inputs, mut whole) = self.files.read(
            connected
                .as_ref()
                .map_or("default", |(_, namespace)| namespace),
        );
        if let Some((client, _)) = connected.as_ref()
            && !self.files.are_given()
        {
            whole = audit::add_stored(&mut inputs, client, self.files.namespace.as_deref()).await;
        }
        let findings = match &connected {
            Some((client, _)) => self.against(client, &inputs).await?,
            None => {
                let config = inputs.own_config(self.mode);
                let facts = inputs.facts();
                checked(&inputs)
                    .map(|input| input.admit(None, &config, &facts).1)
                    .collect()
            }
        };
        let mut diagnostics = inputs.diagnose(checked(&inputs).zip(&findings));
        diagnostics.retain(|diagnostic| !self.allow.contains(&diagnostic.rule));
        let errors = diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == Severity::Refusal)
            .count();
        let warnings = diagnostics.len() - errors;
        print(&match self.format {
            Format::Text => report::text(
                &diagnostics,
                &inputs.files,
                wants_colour(&std::io::stdout()),
            ),
            Format::Json => report::json(&diagnostics, &inputs.files),
            Format::Sarif => {
                let here = std::env::current_dir().unwrap_or_default();
                sarif::document(&diagnostics, &inputs.files, &here)
            }
            Format::Github => report::github(&diagnostics, &inputs.files),
        })?;
        let objects = counted(findings.len(), "object");
        let others = inputs.objects.len() - findings.len();
        let others = if others == 0 {
            String::new()
        } else {
            format!(", and skipped {others} of other kinds")
        };
        remark(&format!(
            "Checked {objects}{others}: {}, {}",
            counted(errors, "error"),
            counted(warnings, "warning")
        ));
        Ok(ExitCode::from(if whole {
            u8::from(errors > 0 || (self.deny_warnings && warnings > 0))
        } else {
            2
        }))
    }

    /// Returns the findings of each checked input, judged against a cluster. A file whose object is
    /// stored already is checked as an update. With no files, each stored object is checked as if
    /// it were new, so that an object that could never run gets an error.
    async fn against(&self, client: &Client, inputs: &Inputs) -> anyhow::Result<Vec<Findings>> {
        let main = self
            .survey(client, inputs, Features::with_mesh(inputs.mesh))
            .await?;
        if !main.cluster.has_config() && inputs.map(keys::CONFIG_MAP).is_none() {
            remark("usher: the cluster's config cannot be read, so the built-in one is used");
        }
        let llm = if checked(inputs).any(Input::is_of_llm) {
            Some(self.survey(client, inputs, Features::LLM).await?)
        } else {
            None
        };
        let own = &Given::new(inputs.objects.iter().map(|input| input.object.clone()));
        let catalog_of = |it: &Survey| it.cluster.with_facts(|it| it.catalog().under(&own.catalog));
        let main = (&main, catalog_of(&main));
        let llm = llm.as_ref().map(|llm| (llm, catalog_of(llm)));
        let mut all = Vec::new();
        for input in checked(inputs) {
            let old = self.stored(client, input).await?;
            let (survey, catalog) = match &llm {
                Some(llm) if input.is_of_llm() => llm,
                _ => &main,
            };
            let admit = |base: &dyn Facts| {
                let facts = Over { catalog, own, base };
                input.admit(old.as_ref(), &survey.config, &facts).1
            };
            all.push(survey.cluster.with_fetched_facts(admit).await.value);
        }
        Ok(all)
    }

    async fn survey(
        &self,
        client: &Client,
        inputs: &Inputs,
        features: Features,
    ) -> anyhow::Result<Survey> {
        let kinds = cluster::for_admission(features);
        let cluster = connect::survey(client, None, features, kinds).await?;
        let base = if cluster.has_config() {
            (**cluster.config.load()).clone()
        } else {
            offline::built_in_config(cluster.site.clone())
        };
        let config = inputs.config(base, self.mode);
        Ok(Survey { cluster, config })
    }

    async fn stored(&self, client: &Client, input: &Input) -> anyhow::Result<Option<Value>> {
        let name = input.object.name();
        let may_be_stored = self.files.are_given() && !name.is_empty();
        let Some(kind) = input
            .kind
            .filter(|kind| may_be_stored && *kind != Kind::Pod)
        else {
            return Ok(None);
        };
        let stored = client.get(Target::of(kind, &input.object)).await;
        stored.with_context(|| format!("cannot read the {kind} {name}"))
    }
}

/// The cluster as one of KServe's two controllers would see it, and the config to check with: the
/// cluster's config, overridden by any config among the inputs.
struct Survey {
    cluster: Cluster,
    config: Config,
}
