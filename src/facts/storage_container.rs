//! A ClusterStorageContainer, parsed for matching URIs against it.

use crate::{
    go,
    json::Json,
    object::{FieldPath, Obstacle, reasons, view::ClusterStorageContainer},
    text::quoted,
};
use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;

#[derive(Debug)]
enum UriFormat {
    Prefix(String),
    Pattern(Regex),
    Broken(String),
}

#[derive(Debug)]
pub struct StorageContainer {
    pub name: String,
    pub container: Value,
    pub downloads_several: bool,
    pub(super) disabled: bool,
    pub(super) for_pods: bool,
    formats: Vec<UriFormat>,
}

impl StorageContainer {
    pub fn new(object: &Value) -> StorageContainer {
        let written = ClusterStorageContainer::of(object);
        let spec = written.spec();
        let formats = spec.supported_uri_formats().iter().filter_map(|format| {
            if let Some(prefix) = format.prefix().filled() {
                return Some(UriFormat::Prefix(prefix.to_owned()));
            }
            let pattern = format.regex().filled()?;
            // As in Go, classes are ASCII, and a hyphen after one is literal.
            let escaped = [r"\w", r"\d", r"\s"]
                .iter()
                .fold(pattern.to_owned(), |text, class| {
                    text.replace(&format!("{class}-"), &format!(r"{class}\-"))
                });
            let compile = |unicode| {
                RegexBuilder::new(&escaped)
                    .unicode(unicode)
                    .size_limit(4 << 20)
                    .build()
            };
            let compiled = compile(false).or_else(|_| compile(true));
            Some(compiled.map_or_else(
                |_| UriFormat::Broken(pattern.to_owned()),
                UriFormat::Pattern,
            ))
        });
        StorageContainer {
            name: object.name().to_owned(),
            container: go::normalized(spec.container().json().clone()),
            downloads_several: spec.supports_multi_model_download().is_on(),
            disabled: written.disabled().is_on(),
            for_pods: spec
                .workload_type()
                .get()
                .is_none_or(|workload| workload == "initContainer"),
            formats: formats.collect(),
        }
    }

    /// Whether the storage container takes the URI. If no format matches and one has a pattern that
    /// cannot be compiled, the error is that pattern.
    pub(super) fn takes(&self, uri: &str) -> Result<bool, &str> {
        let mut verdict = Ok(false);
        for format in &self.formats {
            match format {
                UriFormat::Prefix(prefix) if uri.starts_with(prefix) => return Ok(true),
                UriFormat::Pattern(pattern) if pattern.is_match(uri.as_bytes()) => return Ok(true),
                UriFormat::Broken(pattern) => verdict = Err(pattern.as_str()),
                _ => {}
            }
        }
        verdict
    }

    pub(super) fn unusable(&self, why: &str) -> Obstacle {
        no_storage(format!(
            "ClusterStorageContainer {} {why}",
            quoted(&self.name)
        ))
    }

    pub(super) fn broken(&self, pattern: &str) -> Obstacle {
        self.unusable(&format!(
            "has the invalid regex {}; correct its supportedUriFormats",
            quoted(pattern)
        ))
    }
}

pub fn no_storage(message: String) -> Obstacle {
    Obstacle::new(
        reasons::STORAGE_UNAVAILABLE,
        FieldPath::new("spec"),
        message,
    )
}
