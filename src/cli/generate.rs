//! `usher generate`: writes the files that are made from the code, so that they cannot drift from
//! it.

use crate::{
    install::files,
    object::{Rule, reasons},
    offline::rule_book::{self, Chapter},
    settings::{
        setting::{Place, Setting},
        table,
    },
};
use anyhow::Context;
use std::{collections::BTreeMap, fs, path::PathBuf, process::ExitCode};

#[derive(clap::Args)]
pub struct Generate {
    directory: PathBuf,

    /// Write the reference pages, in place of the kustomize and Helm files
    #[arg(long)]
    pages: bool,
}

const NOTICE: &str =
    "<!-- Made by `usher generate --pages docs`. Change the code, not this file. -->";

const RULES_HEAD: &str = "\
# Rules

Every finding comes from one of these rules. `usher check -o json` gives its id as `rule`, and SARIF
as `ruleId`. An id never changes.

| Class | Effect |
| --- | --- |
| Refusal | The object is refused, as KServe or the API server would refuse it |
| Ratcheted | It is refused since it could never run, unless the stored object has that fault too |
| Warning | It is admitted |
";

const REASONS_HEAD: &str = "\
# Reasons

These are usher's own reasons in conditions and events. A reason that is not listed was passed on
from a Deployment, a pod, a Knative Service or a Gateway.
";

const SETTINGS_HEAD: &str = "\
# Settings

Each setting acts always, or only as this page says. Where it does not act, admission warns under
the rule `no-effect`. A condition in brackets draws no warning, since every install has that
setting, or KServe requires it. `*` stands for the fields of a Kubernetes pod or container. In
Knative mode, those are also subject to [what Knative takes](admission.md#knative).

A model that ModelMesh runs has no pods of its own, so only the rows that say so act for it.
";

impl Generate {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let files = if self.pages { pages() } else { files::all() };
        for (name, text) in files {
            let path = self.directory.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&self.directory))
                .and_then(|()| fs::write(&path, text))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn pages() -> BTreeMap<String, String> {
    let pages = [
        ("rules.md", rules_page()),
        ("reasons.md", reasons_page()),
        ("settings.md", settings_page()),
    ];
    pages
        .into_iter()
        .map(|(name, text)| (name.to_owned(), format!("{NOTICE}\n{text}")))
        .collect()
}

fn rules_page() -> String {
    let mut page = RULES_HEAD.to_owned();
    for Chapter { title, rules } in rule_book::chapters() {
        page += &format!("\n## {title}\n\n| Rule | Class | Finds |\n| --- | --- | --- |\n");
        for Rule {
            id, class, summary, ..
        } in rules
        {
            page += &format!("| `{id}` | {class:?} | {summary} |\n");
        }
    }
    page
}

fn reasons_page() -> String {
    let mut page = REASONS_HEAD.to_owned();
    page += "\n| Reason | Meaning |\n| --- | --- |\n";
    for (reason, meaning) in reasons::ALL {
        page += &format!("| `{reason}` |{meaning} |\n");
    }
    page
}

fn settings_page() -> String {
    let mut page = SETTINGS_HEAD.to_owned();
    for rows in Vec::from_iter(table::all()).chunk_by(|one, next| one.place == next.place) {
        let title = match rows[0].place {
            Place::Component => "A predictor, transformer, explainer or canary",
            Place::Graph => "InferenceGraph",
            Place::Runtime => "ServingRuntime and ClusterServingRuntime",
            Place::Other => {
                "The rest of InferenceService, then TrainedModel and ClusterStorageContainer"
            }
            Place::Annotation => "Annotations of a service, a component or a graph",
            Place::Label => "Labels",
            Place::Config => "inferenceservice-config",
        };
        page += &format!("\n## {title}\n\n| Setting | Acts |\n| --- | --- |\n");
        for row in rows {
            page += &format!("| `{}` | {} |\n", row.keys.join("`, `"), conditions(row));
        }
    }
    page
}

fn conditions(row: &Setting) -> String {
    let all = row.needs.iter().map(|need| {
        if need.warns() {
            format!("only {}", need.when)
        } else {
            format!("(only {})", need.when)
        }
    });
    let mut all = Vec::from_iter(all);
    if all.is_empty() {
        all.push("always".to_owned());
    }
    if row.is_for_mesh && !all.iter().any(|when| when.contains("ModelMesh")) {
        all.push("in ModelMesh mode too".to_owned());
    }
    all.join("; ")
}
