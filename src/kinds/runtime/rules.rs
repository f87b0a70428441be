//! The rules of a ServingRuntime or a ClusterServingRuntime.

use crate::{
    facts::{
        fact::shelved,
        runtime::{self, Runtime},
    },
    json::Json,
    object::{FieldPath, Findings, Kind, keys, view::SupportedFormat},
    rules::{Request, common},
    text::quoted,
};
use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let object = request.object;
    let spec = &request.object["spec"];
    if spec["disabled"] == true {
        return;
    }
    let catalog = request.facts.catalog();
    let peers = match request.kind {
        Kind::ServingRuntime => shelved(&catalog.runtimes, object.namespace()),
        _ => shelved(&catalog.cluster_runtimes, ""),
    };
    let stored = peers
        .binary_search_by(|peer| peer.name.as_str().cmp(object.name()))
        .ok()
        .map(|index| &peers[index]);
    let alone = peers.len() == usize::from(stored.is_some());
    priorities(spec, alone && request.old.is_none(), out);
    ties(object, peers, out);

    let at = FieldPath::new("spec");
    for (pod, at) in [
        (spec, at.clone()),
        (&spec["workerSpec"], at.field("workerSpec")),
    ] {
        for (index, container) in pod["containers"].items().iter().enumerate() {
            common::python_path(container, || at.field("containers").index(index), out);
        }
    }
    let before = request
        .old
        .map(|old| &old["spec"])
        .or(stored.map(|stored| &stored.spec));
    if spec["workerSpec"].is_set() {
        multi_node(spec, request, out);
    } else if before.is_some_and(|before| before["workerSpec"].is_set()) {
        out.deny(
            at.field("workerSpec"),
            "cannot be removed, since multi-node services depend on it; create another runtime",
        );
    }
    if spec["multiModel"] != true && spec["containers"].named(keys::MODEL_CONTAINER).is_none() {
        out.warn(
            at.field("containers"),
            format!(
                "none is named {}, so no service can run on this runtime; rename the server",
                keys::MODEL_CONTAINER
            ),
        );
    }
}

/// The formats that it may be selected for unasked.
fn offered(formats: &[Value]) -> impl Iterator<Item = (usize, &Value)> {
    formats
        .iter()
        .enumerate()
        .filter(|(_, format)| format["autoSelect"] == true)
}

fn priority_path(index: usize) -> FieldPath {
    FieldPath::new("spec.supportedModelFormats")
        .index(index)
        .field("priority")
}

/// A format has one priority. KServe checks that only when the runtime is not the `first` in its
/// scope.
fn priorities(spec: &Value, first: bool, out: &mut Findings) {
    let mut seen = BTreeMap::new();
    for (index, format) in offered(spec["supportedModelFormats"].items()) {
        let name = format["name"].text();
        let priority = &format["priority"];
        let earlier = *seen.entry(name).or_insert(priority);
        if priority.is_set() && earlier.is_set() && earlier != priority {
            let message = format!(
                "{} has priority {earlier} above; give all its versions the same",
                quoted(name)
            );
            if first {
                out.warn(priority_path(index), message)
            } else {
                out.deny(priority_path(index), message)
            }
        }
    }
}

/// Selection must have one answer.
fn ties(object: &Value, peers: &[Arc<Runtime>], out: &mut Findings) {
    const MOST_RIVALS: usize = 10;
    let spec = &object["spec"];
    let formats = spec["supportedModelFormats"].items();
    let mut claimed: BTreeMap<u64, usize> = BTreeMap::new();
    for (index, format) in offered(formats).filter(|(_, format)| format["priority"].is_set()) {
        let claim = runtime::claim(SupportedFormat::of(format));
        claim.map(|claim| claimed.entry(claim).or_insert(index));
    }
    let spoken: HashSet<&Value> = spec["protocolVersions"].items().iter().collect();
    // The cheapest test comes first, since there may be thousands of peers.
    let competes = |peer: &&Arc<Runtime>| {
        peer.claims()
            .iter()
            .any(|claim| claimed.contains_key(claim))
            && peer.name != object.name()
            && !peer.is_disabled()
            && peer.is_multi_model() == (spec["multiModel"] == true)
            && peer
                .protocols()
                .iter()
                .any(|protocol| spoken.contains(protocol))
    };
    for rival in peers.iter().filter(competes).take(MOST_RIVALS) {
        let tied: BTreeSet<usize> = rival
            .claims()
            .iter()
            .filter_map(|claim| claimed.get(claim).copied())
            .collect();
        for index in tied {
            let message = format!(
                "the runtime {} offers {} at priority {} too; choose another priority",
                quoted(&rival.name),
                quoted(formats[index]["name"].text()),
                formats[index]["priority"]
            );
            out.deny(priority_path(index), message);
        }
    }
}

fn multi_node(spec: &Value, request: Request<'_>, out: &mut Findings) {
    let workers = &spec["workerSpec"];
    let at = FieldPath::new("spec.workerSpec");
    let annotations = (&spec["annotations"], &FieldPath::new("spec.annotations"));
    common::parallel_sizes(workers, &at, out);
    for (index, head) in spec["containers"]
        .items()
        .iter()
        .enumerate()
        .filter(|(_, container)| container["name"] == keys::MODEL_CONTAINER)
    {
        let at = FieldPath::new("spec.containers").index(index);
        common::parallel_variables(head, &at, out);
        common::known_gpus(head, &at, annotations, request, out);
    }
    match workers["containers"].get(0) {
        None => out.deny(
            at.field("containers"),
            format!("is empty; add a container named {}", keys::WORKER_CONTAINER),
        ),
        Some(worker) if worker["name"] == keys::WORKER_CONTAINER => common::known_gpus(
            worker,
            &at.field("containers").index(0),
            annotations,
            request,
            out,
        ),
        Some(_) => out.warn(
            at.field("containers").index(0).field("name"),
            format!(
                "must be {} for services to find it; rename it",
                keys::WORKER_CONTAINER
            ),
        ),
    }
}
