//! A multi-model runtime: which models it takes, where it listens, and how it is scaled.

use crate::{
    config::mesh::Mesh,
    facts::{Catalog, fact::shelved, runtime::Runtime},
    json::Json,
    object::{keys, reasons, uri::parent_folder},
    text::quoted,
};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub const MESH_CONTAINER: &str = "mm";
pub const RESERVED_MOUNTS: [&str; 4] = [
    "domain-socket",
    "etcd-config",
    "storage-config",
    keys::MESH_CONSTRAINTS_MAP,
];

/// Returns the enabled multi-model runtimes of a namespace. A ServingRuntime hides the
/// ClusterServingRuntime of the same name.
pub fn in_namespace<'a>(catalog: &'a Catalog, namespace: &str) -> Vec<&'a Runtime> {
    let all = shelved(&catalog.cluster_runtimes, "")
        .iter()
        .chain(shelved(&catalog.runtimes, namespace));
    let by_name: BTreeMap<&str, &Runtime> = all
        .map(|runtime| (runtime.name.as_str(), &**runtime))
        .collect();
    by_name
        .into_values()
        .filter(|runtime| runtime.is_multi_model() && !runtime.is_disabled())
        .collect()
}

/// The labels that a runtime's pods announce to the mesh, which places models by them: `rt:` for
/// the runtime, `mt:` for a model type and `pv:` for a protocol.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels(pub BTreeSet<String>);

impl Labels {
    pub fn of(runtime: &Runtime, mesh: &Mesh) -> Labels {
        let mut labels = BTreeSet::from([format!("rt:{}", runtime.name)]);
        for format in runtime.view().offered() {
            let label = format!("mt:{}", format.name().text());
            labels.extend(
                format
                    .version()
                    .get()
                    .map(|version| format!("{label}:{version}")),
            );
            labels.insert(label);
        }
        labels.extend(
            runtime
                .protocols()
                .iter()
                .map(|protocol| format!("pv:{}", protocol.text())),
        );
        if mesh.rest_port.is_some() && labels.contains("pv:grpc-v2") {
            labels.insert("pv:v2".into());
        }
        Labels(labels)
    }

    pub fn take(&self, model_type: &str) -> bool {
        model_type.split('|').all(|label| self.0.contains(label))
    }

    pub fn starting<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a String> {
        self.0.iter().filter(move |label| label.starts_with(prefix))
    }
}

/// Returns the reason and the message for a model that no runtime takes.
pub fn nothing_takes(model_type: &str) -> (&'static str, String) {
    match model_type.strip_prefix("rt:") {
        Some(name) => (
            reasons::RUNTIME_NOT_RECOGNIZED,
            format!(
                "there is no enabled multi-model runtime {}; create it, or name another",
                quoted(name)
            ),
        ),
        None => {
            let wanted = model_type
                .trim_start_matches("mt:")
                .replace("|pv:", " over ");
            (
                reasons::NO_SUPPORTING_RUNTIME,
                format!(
                    "no multi-model runtime is auto-selected for {}; install one, or name one",
                    quoted(&wanted)
                ),
            )
        }
    }
}

#[derive(Clone, Copy)]
pub enum Endpoint<'a> {
    Port(&'a str),
    Socket(&'a str),
}

impl<'a> Endpoint<'a> {
    pub fn parse(written: &'a Value) -> Option<Endpoint<'a>> {
        match written.text().split_once(':')? {
            ("port", port) => port.parse::<u16>().is_ok().then_some(Endpoint::Port(port)),
            ("unix", path) => Some(Endpoint::Socket(path.strip_prefix("//").unwrap_or(path))),
            _ => None,
        }
    }

    /// Returns the folder of a `unix:` endpoint's socket, or `None` for any other endpoint.
    pub fn folder(written: &'a Value) -> Option<&'a str> {
        let Endpoint::Socket(path) = Endpoint::parse(written)? else {
            return None;
        };
        Some(parent_folder(path))
    }
}

/// Whether a volume of this name would clash with one that the mesh needs.
pub fn is_reserved_volume(name: &str) -> bool {
    RESERVED_MOUNTS.contains(&name) || name == "models-dir" || name.starts_with("mm-")
}

/// The bounds, the metric and the target of the HPA that a runtime's annotations ask for.
pub struct Scaling<'a> {
    pub min: i64,
    pub max: i64,
    pub metric: &'a str,
    pub target: i64,
}

impl Scaling<'_> {
    pub fn of(annotations: &Value) -> Option<Scaling<'_>> {
        let number = |key: &str, default| {
            annotations[key]
                .text()
                .parse::<i32>()
                .map_or(default, i64::from)
        };
        let min = number(keys::MIN_SCALE, 1);
        let metric = annotations[keys::AUTOSCALER_METRICS]
            .as_str()
            .unwrap_or("cpu");
        let scaling = Scaling {
            min,
            max: number(keys::MAX_SCALE, 1),
            metric,
            target: number(keys::AUTOSCALER_TARGET, 80),
        };
        (annotations[keys::AUTOSCALER_CLASS] == "hpa").then_some(scaling)
    }
}
