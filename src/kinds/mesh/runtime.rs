//! A multi-model runtime: which models it takes, where it listens, and what it may not contain.

use crate::{
    config::mesh::Mesh,
    facts::{Catalog, fact::shelved, runtime::Runtime},
    json::Json,
    object::{FieldPath, Findings, keys, reasons, uri::parent_folder},
    text::quoted,
};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub const MESH_CONTAINER: &str = "mm";
const RESERVED_MOUNTS: [&str; 4] = [
    "domain-socket",
    "etcd-config",
    "storage-config",
    keys::MESH_CONSTRAINTS_MAP,
];

/// The enabled multi-model runtimes of a namespace. Any of its own hides the cluster's of that
/// name.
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

/// What a runtime's pods say of themselves, and what the mesh places models by.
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

/// The reason and the message for a model that no runtime takes.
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

    /// The folder of a socket.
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

/// The bounds, the metric and the target of its HPA, if it asks for one.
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

/// The rules of upstream's webhook.
pub fn check_scaling(runtime: &Value, out: &mut Findings) {
    let mut deny = |key: &str, message: &str| out.deny(FieldPath::annotation(key), message);
    let is_outside = |key: &str, least, most| {
        runtime.annotation(key).is_some_and(|text| {
            !text
                .parse::<i32>()
                .is_ok_and(|n| (least..=most).contains(&n))
        })
    };
    if runtime
        .annotation(keys::AUTOSCALER_CLASS)
        .is_some_and(|class| class != "hpa")
    {
        deny(
            keys::AUTOSCALER_CLASS,
            "a multi-model runtime is scaled only by an HPA; set this to hpa, or remove it",
        );
    }
    if is_outside(keys::AUTOSCALER_TARGET, 1, 100) {
        deny(keys::AUTOSCALER_TARGET, "is no utilization; use 1 to 100");
    }
    let Some(scaling) = Scaling::of(&runtime["metadata"]["annotations"]) else {
        return;
    };
    if !["cpu", "memory"].contains(&scaling.metric) {
        deny(
            keys::AUTOSCALER_METRICS,
            "an HPA cannot scale on this; use cpu or memory",
        );
    }
    for key in [keys::MIN_SCALE, keys::MAX_SCALE]
        .into_iter()
        .filter(|key| is_outside(key, 1, i32::MAX))
    {
        deny(key, "is no number of pods; use 1 or more");
    }
    if scaling.min > scaling.max {
        deny(
            keys::MAX_SCALE,
            &format!(
                "{} is below the minimum of {}; raise it",
                scaling.max, scaling.min
            ),
        );
    }
    if runtime["spec"]["replicas"].is_set() {
        out.deny(
            FieldPath::new("spec.replicas"),
            "is the HPA's to choose; remove it, or the autoscalerClass annotation",
        );
    }
}

/// What keeps a Deployment from being made of a runtime's spec.
pub fn check_spec(spec: &Value, mesh: &Mesh, out: &mut Findings) {
    check_endpoints(spec, out);
    if spec["builtInAdapter"].is_set() {
        let server = spec["builtInAdapter"]["serverType"].text();
        let at = FieldPath::new("spec.builtInAdapter.serverType");
        if !mesh.server_types.iter().any(|known| known == server) {
            out.deny(
                at,
                format!(
                    "{} has no adapter; use one of {}",
                    quoted(server),
                    mesh.server_types.join(", ")
                ),
            );
        } else if spec["containers"].named(server).is_none() {
            out.deny(
                at,
                format!(
                    "no container is named {}; give that name to the server",
                    quoted(server)
                ),
            );
        }
    }
    check_reserved(spec, out);
}

fn check_reserved(spec: &Value, out: &mut Findings) {
    const RESERVED: &str = "is reserved for ModelMesh; choose another";
    let at = FieldPath::new("spec");
    let numbered = |list: &Value, at: FieldPath| {
        Vec::from_iter(
            list.items()
                .iter()
                .enumerate()
                .map(|(index, item)| (at.index(index), item.clone())),
        )
    };
    for (at, _) in numbered(&spec["volumes"], at.field("volumes"))
        .iter()
        .filter(|(_, volume)| is_reserved_volume(volume["name"].text()))
    {
        out.deny(at.field("name"), RESERVED);
    }
    let is_taken = |item: &Value, names: &[&str]| {
        names.contains(&item["name"].text()) || item["name"].text().starts_with("mm-")
    };
    for (at, container) in numbered(&spec["containers"], at.field("containers")) {
        if is_taken(&container, &[MESH_CONTAINER, "puller", "rest-proxy"]) {
            out.deny(at.field("name"), RESERVED);
        }
        for key in ["lifecycle", "readinessProbe"]
            .into_iter()
            .filter(|key| container[key].is_set())
        {
            out.deny(at.field(key), "is set by ModelMesh; remove it");
        }
        for (at, _) in numbered(&container["volumeMounts"], at.field("volumeMounts"))
            .iter()
            .filter(|(_, mount)| is_taken(mount, &RESERVED_MOUNTS))
        {
            out.deny(at.field("name"), RESERVED);
        }
        for (at, port) in numbered(&container["ports"], at.field("ports")) {
            if is_taken(&port, &["grpc", "http", "prometheus"]) {
                out.deny(at.field("name"), RESERVED);
            }
            if matches!(
                port["containerPort"].as_i64(),
                Some(8080 | 8085 | 8089 | 8090 | 11881..=11899)
            ) {
                out.deny(at.field("containerPort"), RESERVED);
            }
        }
    }
}

fn check_endpoints(spec: &Value, out: &mut Findings) {
    let at = |key: &str| FieldPath::new("spec").field(key);
    let adapted = spec["builtInAdapter"].is_set();
    for key in ["grpcEndpoint", "grpcDataEndpoint"]
        .into_iter()
        .filter(|key| spec[key].is_set() && Endpoint::parse(&spec[key]).is_none())
    {
        out.deny(at(key), "is no endpoint; write port:NUMBER or unix:PATH");
    }
    match (
        Endpoint::folder(&spec["grpcEndpoint"]),
        Endpoint::folder(&spec["grpcDataEndpoint"]),
    ) {
        (Some(_), _) if adapted => out.deny(
            at("grpcEndpoint"),
            "a built-in adapter listens on a port; write port:NUMBER",
        ),
        (Some(one), Some(other)) if one != other => out.deny(
            at("grpcDataEndpoint"),
            "the sockets share one volume; put them in one folder",
        ),
        _ if !adapted && spec["grpcEndpoint"].is_null() => out.deny(
            at("grpcEndpoint"),
            "is where the mesh manages models; add it, or builtInAdapter",
        ),
        _ => {}
    }
}
