//! `usher generate`: writes the files that are made from the code, so that they cannot drift from
//! it.

use crate::{
    install::files,
    object::{Rule, reasons},
    offline::rule_book::{self, Chapter},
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
    let pages = [("rules.md", rules_page()), ("reasons.md", reasons_page())];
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
