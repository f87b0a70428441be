//! Storage URIs, and the objects that serve them: storage containers and local model caches.

use super::{
    facts::{Catalog, Fact, shelved},
    findings::{FieldPath, Obstacle, quoted},
    go,
    json::Json,
};
use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;

/// What KServe's own initializer, a volume or a sidecar can load.
pub const BUILT_IN_SCHEMES: &[&str] = &[
    "gs",
    "s3",
    "pvc",
    "file",
    "https",
    "http",
    "hdfs",
    "webhdfs",
    "oci",
    "oci+native",
    "hf",
];

/// The backends of a `storage` spec.
pub const SPEC_BACKENDS: &[&str] = &["s3", "hdfs", "webhdfs"];

/// Stands for the scheme and bucket of a `storage.path` until the storage secret has been read.
pub const SCHEME_PLACEHOLDER: &str = "<scheme-placeholder>://";

pub fn scheme(uri: &str) -> Option<&str> {
    uri.split_once("://").map(|(scheme, _)| scheme)
}

/// The deepest folder that holds every path.
pub fn common_parent(paths: &[&str]) -> String {
    let [first, rest @ ..] = paths else {
        return String::new();
    };
    if rest.is_empty() {
        return (*first).to_owned();
    }
    let mut shared: Vec<&str> = first.trim_matches('/').split('/').collect();
    for path in rest {
        let same = shared
            .iter()
            .zip(path.trim_matches('/').split('/'))
            .take_while(|(a, b)| *a == b)
            .count();
        shared.truncate(same);
    }
    format!("/{}", shared.join("/"))
}

pub fn parent_folder(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some((parent, _)) if !parent.is_empty() => parent,
        _ => "/",
    }
}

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
    disabled: bool,
    for_pods: bool,
    formats: Vec<UriFormat>,
}

impl StorageContainer {
    pub fn new(object: &Value) -> StorageContainer {
        let spec = &object["spec"];
        let formats = spec["supportedUriFormats"]
            .items()
            .iter()
            .filter_map(|format| {
                if let Some(prefix) = format["prefix"].filled() {
                    return Some(UriFormat::Prefix(prefix.to_owned()));
                }
                let pattern = format["regex"].filled()?;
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
            container: go::normalized(spec["container"].clone()),
            downloads_several: spec["supportsMultiModelDownload"] == true,
            disabled: object["disabled"] == true,
            for_pods: spec["workloadType"]
                .as_str()
                .is_none_or(|workload| workload == "initContainer"),
            formats: formats.collect(),
        }
    }

    /// Whether it takes the URI. If it does not but has a pattern that cannot be compiled, that
    /// pattern.
    fn takes(&self, uri: &str) -> Result<bool, &str> {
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

    fn unusable(&self, why: &str) -> Obstacle {
        no_storage(format!(
            "ClusterStorageContainer {} {why}",
            quoted(&self.name)
        ))
    }

    fn broken(&self, pattern: &str) -> Obstacle {
        self.unusable(&format!(
            "has the invalid regex {}; correct its supportedUriFormats",
            quoted(pattern)
        ))
    }
}

fn no_storage(message: String) -> Obstacle {
    Obstacle::new("StorageUnavailable", FieldPath::new("spec"), message)
}

/// A URI without the parts that may hold a password or a signature.
fn redacted(uri: &str) -> String {
    let uri = uri.split(['?', '#']).next().unwrap_or_default();
    match uri.split_once("://") {
        Some((scheme, rest)) => quoted(&format!(
            "{scheme}://{}",
            rest.split_once('@').map_or(rest, |(_, host)| host)
        )),
        None => quoted(uri),
    }
}

fn is_built_in(uri: &str) -> bool {
    scheme(uri).is_none_or(|scheme| BUILT_IN_SCHEMES.contains(&scheme))
        || uri.starts_with(SCHEME_PLACEHOLDER)
}

impl Catalog {
    /// The storage container that downloads a URI: the one named, or else the first that takes it.
    pub fn storage_container(
        &self,
        uri: &str,
        name: Option<&str>,
    ) -> Result<Option<&StorageContainer>, Obstacle> {
        // Without the permission, the configured initializer still serves the schemes it knows.
        if !(matches!(self.storage_containers, Fact::Forbidden(_))
            && name.is_none()
            && is_built_in(uri))
        {
            self.storage_containers.certain()?;
        }
        let all = shelved(&self.storage_containers, "");
        if let Some(name) = name {
            let found = all
                .iter()
                .find(|container| container.name == name)
                .ok_or_else(|| {
                    no_storage(format!(
                        "there is no ClusterStorageContainer {}; create it or name another",
                        quoted(name)
                    ))
                })?;
            return match found.takes(uri) {
                _ if found.disabled => {
                    Err(found.unusable("is disabled; enable it or name another"))
                }
                _ if !found.for_pods => {
                    Err(found.unusable("is for download jobs; name one for init containers"))
                }
                Ok(true) => Ok(Some(found)),
                Ok(false) => Err(found.unusable(&format!(
                    "does not take {}; name one that does",
                    redacted(uri)
                ))),
                Err(pattern) => Err(found.broken(pattern)),
            };
        }
        let mut outcome = Ok(None);
        for container in all
            .iter()
            .filter(|container| container.for_pods && !container.disabled)
        {
            match container.takes(uri) {
                Ok(true) => return Ok(Some(container)),
                // A broken pattern matters only to a URI that nothing else can load.
                Err(pattern) if !is_built_in(uri) => outcome = Err(container.broken(pattern)),
                _ => {}
            }
        }
        outcome
    }

    /// Checks that something can load a URI.
    pub fn can_load(&self, uri: &str) -> Result<(), Obstacle> {
        if is_built_in(uri) || self.storage_container(uri, None)?.is_some() {
            return Ok(());
        }
        Err(no_storage(format!(
            "nothing can load the scheme {}; use one of {}, or add a ClusterStorageContainer for \
             it",
            quoted(scheme(uri).unwrap_or_default()),
            BUILT_IN_SCHEMES.join(", ")
        )))
    }
}

/// A LocalModelCache or a LocalModelNamespaceCache.
#[derive(Debug)]
pub struct LocalCache {
    pub name: String,
    pub source: String,
    node_groups: Vec<String>,
}

impl LocalCache {
    pub fn new(object: &Value) -> LocalCache {
        LocalCache {
            name: object.name().to_owned(),
            source: object["spec"]["sourceModelUri"].text().to_owned(),
            node_groups: object["spec"]["nodeGroups"]
                .items()
                .iter()
                .map(|group| group.text().to_owned())
                .collect(),
        }
    }

    /// The claim that holds this URI on the node group, or on the cache's first group.
    pub fn claim(&self, uri: &str, node_group: Option<&str>) -> Option<String> {
        let below = uri.strip_prefix(self.source.strip_suffix('/').unwrap_or(&self.source))?;
        let group = self
            .node_groups
            .iter()
            .find(|group| node_group.is_none_or(|wanted| *group == wanted))?;
        (below.is_empty() || below.starts_with('/')).then(|| format!("{}-{group}", self.name))
    }
}
