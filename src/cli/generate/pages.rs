//! The reference pages.

use super::permissions;
use crate::{
    install::manifests::{config, options::Options},
    json::Json,
    no_effect::{
        meanings,
        setting::{Place, Setting},
        table,
    },
    object::{Rule, reasons},
    offline::rule_book::{self, Chapter},
};
use std::collections::BTreeMap;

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

These are the fields. [Annotations](annotations.md) and [the config](config.md) have pages of their own.
Each field acts always, or only as this page says. Where it does not act, admission warns under
the rule `no-effect`. A condition in brackets draws no warning, since every install has that
setting, or KServe requires it. `*` stands for the fields of a Kubernetes pod or container. In
Knative mode, those are also subject to [what Knative takes](admission.md#knative).

A model that ModelMesh runs has no pods of its own, so only the rows that say so act for it.
";

const ANNOTATIONS_HEAD: &str = "\
# Annotations and labels

Unless a row says otherwise, these go on an InferenceService, on one of its components, or on a graph.
Where one does not act, admission warns under the rule `no-effect`.
";

const CONFIG_HEAD: &str = "\
# The config

The ConfigMap `inferenceservice-config`, in usher's namespace, has a key for each section, whose value
is JSON. Set a key with [the value](install.md#values) `config.SECTION.KEY`, or edit the ConfigMap:
usher follows it live, and an upgrade keeps your edits. `usher diff --config FILE` previews a change.
The defaults are those of a new install. A condition in brackets draws no warning.
";

pub fn all() -> BTreeMap<String, String> {
    let pages = [
        ("rules.md", rules_page()),
        ("reasons.md", reasons_page()),
        ("settings.md", settings_page()),
        ("annotations.md", annotations_page()),
        ("config.md", config_page()),
        ("permissions.md", permissions::page()),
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
            Place::Annotation | Place::Label | Place::Config => continue,
        };
        page += &format!("\n## {title}\n\n| Setting | Acts |\n| --- | --- |\n");
        for row in rows {
            page += &format!("| `{}` | {} |\n", row.keys.join("`, `"), conditions(row));
        }
    }
    page
}

fn annotations_page() -> String {
    let mut page = ANNOTATIONS_HEAD.to_owned();
    for (place, title) in [(Place::Annotation, "Annotation"), (Place::Label, "Label")] {
        page += &format!("\n## {title}s\n\n| {title} | Meaning | Acts |\n| --- | --- | --- |\n");
        for row in table::all().filter(|row| row.place == place) {
            let is_alike =
                |one: &&str, next: &&str| meanings::of_mark(one) == meanings::of_mark(next);
            for keys in row.keys.chunk_by(is_alike) {
                let meaning = keys
                    .first()
                    .and_then(|key| meanings::of_mark(key))
                    .unwrap_or_default();
                page += &format!(
                    "| `{}` | {meaning} | {} |\n",
                    keys.join("`, `"),
                    conditions(row)
                );
            }
        }
    }
    page
}

fn config_page() -> String {
    let defaults = config::defaults(&Options::default());
    let mut sections = BTreeMap::<&str, String>::new();
    for row in table::CONFIG {
        for key in row.keys {
            let (section, rest) = key.split_once('.').unwrap_or((key, ""));
            let default = key.split('.').fold(&defaults, |value, name| &value[name]);
            let default = if default.is_set() {
                format!("`{default}`")
            } else {
                String::new()
            };
            let meaning = meanings::of_config_key(key).unwrap_or_default();
            *sections.entry(section).or_default() += &format!(
                "| `{rest}` | {default} | {meaning} | {} |\n",
                conditions(row)
            );
        }
    }
    let mut page = CONFIG_HEAD.to_owned();
    for (section, rows) in sections {
        page += &format!(
            "\n## {section}\n\n| Key | Default | Meaning | Acts |\n| --- | --- | --- | --- |\n{rows}"
        );
    }
    page
}

fn conditions(row: &Setting) -> String {
    let all = row.needs.iter().map(|need| {
        // The text after ", so " says what happens otherwise, which only the warning needs.
        let when = need.when.split(", so ").next().unwrap_or_default();
        if need.warns() {
            format!("only {when}")
        } else {
            format!("(only {when})")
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
