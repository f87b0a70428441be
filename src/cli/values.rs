//! `--values`, `--set` and `--set-string`.

use super::files;
use crate::{
    config::{Config, Site},
    install::{
        manifests::{config, options::Options},
        values::{
            self,
            assignment::{self, Typing},
        },
    },
    json::Json,
    manifest::{self, Document, Places},
    object::{Finding, view::KeyValues},
};
use anyhow::{Context, anyhow, ensure};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct ValueFlags {
    /// A file of values, as the Helm chart takes them. A later file wins
    #[arg(short = 'f', long, value_name = "FILE", conflicts_with = "take_over")]
    values: Vec<PathBuf>,

    /// A value, in Helm's syntax, over the files: config.ingress.ingressDomain=models.example.com
    #[arg(long, value_name = "KEY=VALUE", conflicts_with = "take_over")]
    set: Vec<String>,

    /// A value as for --set, but kept as text even if it looks like a number or a boolean
    #[arg(long, value_name = "KEY=VALUE", conflicts_with = "take_over")]
    set_string: Vec<String>,
}

/// The value flags, with the files of `--values` read and parsed.
pub struct Sources<'a> {
    given: &'a ValueFlags,
    files: Vec<File>,
}

struct File {
    name: String,
    text: String,
    documents: Vec<Document>,
}

impl File {
    fn read(path: &Path) -> anyhow::Result<File> {
        let name = files::name(path);
        let bytes = files::contents(path).with_context(|| format!("cannot read {name}"))?;
        let text = manifest::decode(&bytes).map_err(|problem| anyhow!("{name}: {problem}"))?;
        let mut file = File {
            name,
            text,
            documents: Vec::new(),
        };
        for document in manifest::parse(&file.text) {
            let document =
                document.map_err(|fault| anyhow!("{}: {}", file.place(fault.at), fault.message))?;
            let place = file.place(document.range.start);
            ensure!(
                document.object.is_object(),
                "{place}: values are a map of keys; write key: value"
            );
            file.documents.push(document);
        }
        Ok(file)
    }

    fn place(&self, at: usize) -> String {
        let before = self.text.bytes().take(at);
        format!(
            "{}:{}",
            self.name,
            before.filter(|byte| *byte == b'\n').count() + 1
        )
    }

    /// Returns the `FILE:LINE` at which this file sets the field at `path`, if it does.
    fn locate(&self, path: &str) -> Option<String> {
        let plain = path.split('[').next().unwrap_or_default();
        let pointer = format!("/{}", plain.replace('.', "/"));
        let document = self
            .documents
            .iter()
            .rfind(|it| it.object.pointer(&pointer).is_some())?;
        let range = Places::of(&self.text, &document.range).find(document, path);
        Some(self.place(range.start))
    }
}

impl ValueFlags {
    pub fn read(&self) -> anyhow::Result<Sources<'_>> {
        let files = self.values.iter().map(|path| File::read(path));
        Ok(Sources {
            given: self,
            files: files.collect::<anyhow::Result<_>>()?,
        })
    }
}

impl Sources<'_> {
    pub fn lay_over(&self, all: &mut Value) -> anyhow::Result<()> {
        for document in self.files.iter().flat_map(|file| &file.documents) {
            values::overlay(all, &document.object);
        }
        // An index in --set refers to the list that is there, so --set edits the values in place.
        // Only the image is taken out first, and merged as a layer of its own.
        let image = all.unset("image");
        for (flag, assignments, typing) in [
            ("--set", &self.given.set, Typing::Guessed),
            ("--set-string", &self.given.set_string, Typing::Text),
        ] {
            for (index, text) in assignments.iter().enumerate() {
                assignment::apply(all, text, typing)
                    .map_err(|problem| anyhow!("{flag} number {}: {problem}", index + 1))?;
            }
        }
        let above = std::mem::replace(all, json!({}));
        all.set_some("image", image);
        values::overlay(all, &above);
        Ok(())
    }

    /// Fails with every fault in the values.
    pub fn check(&self, options: &Options) -> anyhow::Result<()> {
        let findings = values::check(options.values().json());
        let told = |finding: &Finding| {
            let mut files = self.files.iter().rev();
            let place = files.find_map(|file| file.locate(finding.path.as_str()));
            place.map_or(finding.to_string(), |place| format!("{place}: {finding}"))
        };
        let mut faults = Vec::from_iter(findings.iter().map(told));
        if faults.is_empty() {
            let map = config::fresh(options);
            let config = Config::load(KeyValues::of(&map).data().json(), Site::default(), None);
            let unusable = config.faults.iter();
            faults.extend(unusable.map(|it| format!("config.{}: {}", it.key, it.problem)));
        }
        ensure!(
            faults.is_empty(),
            "these values cannot be used:\n  {}",
            faults.join("\n  ")
        );
        Ok(())
    }
}
