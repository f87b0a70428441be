//! The rules of a ServingRuntime or a ClusterServingRuntime.

use super::{Request, common};
use crate::api::{FieldPath, Findings, Json, Kind, facts::shelved, keys, quoted, runtime::Runtime};
use serde_json::Value;
use std::collections::BTreeMap;

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let (object, spec) = (request.object, &request.object["spec"]);
    if spec["disabled"] == true {
        return;
    }
    let catalog = request.facts.catalog();
    let peers = match request.kind {
        Kind::ServingRuntime => shelved(&catalog.runtimes, object.namespace()),
        _ => shelved(&catalog.cluster_runtimes, ""),
    };
    let (stored, others): (Vec<&Runtime>, Vec<&Runtime>) =
        peers.iter().map(|peer| &**peer).partition(|peer| peer.name == object.name());
    priorities(spec, &others, others.is_empty() && request.old.is_none(), out);

    let at = FieldPath::new("spec");
    for (pod, at) in [(spec, at.clone()), (&spec["workerSpec"], at.field("workerSpec"))] {
        for (index, container) in pod["containers"].items().iter().enumerate() {
            common::python_path(container, || at.field("containers").index(index), out);
        }
    }
    let before = request.old.map(|old| &old["spec"]).or(stored.first().map(|stored| &stored.spec));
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
    formats.iter().enumerate().filter(|(_, format)| format["autoSelect"] == true)
}

/// Selection must have one answer. KServe checks a runtime against itself only when it is not the first in its scope.
fn priorities(spec: &Value, others: &[&Runtime], first: bool, out: &mut Findings) {
    let shares_protocol =
        |other: &Runtime| other.protocols().iter().any(|protocol| spec["protocolVersions"].items().contains(protocol));
    let competes = |other: &&&Runtime| {
        !other.is_disabled() && other.is_multi_model() == (spec["multiModel"] == true) && shares_protocol(other)
    };
    let rivals: Vec<_> = others.iter().filter(competes).collect();
    let mut seen = BTreeMap::new();
    for (index, format) in offered(spec["supportedModelFormats"].items()) {
        let (name, priority) = (format["name"].text(), &format["priority"]);
        let earlier = *seen.entry(name).or_insert(priority);
        if priority.is_null() {
            continue;
        }
        let at = FieldPath::new("spec.supportedModelFormats").index(index).field("priority");
        if earlier.is_set() && earlier != priority {
            let message = format!("{} has priority {earlier} above; give all its versions the same", quoted(name));
            if first { out.warn(at.clone(), message) } else { out.deny(at.clone(), message) }
        }
        let ties = |(_, other): (usize, &Value)| {
            other["name"].text().eq_ignore_ascii_case(name)
                && other["version"] == format["version"]
                && other["priority"] == *priority
        };
        for rival in rivals.iter().filter(|rival| offered(rival.formats()).any(ties)) {
            out.deny(
                at.clone(),
                format!(
                    "the runtime {} offers {} at priority {priority} too; choose another priority",
                    quoted(&rival.name),
                    quoted(name)
                ),
            );
        }
    }
}

fn multi_node(spec: &Value, request: Request<'_>, out: &mut Findings) {
    let (workers, at) = (&spec["workerSpec"], FieldPath::new("spec.workerSpec"));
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
        None => out.deny(at.field("containers"), format!("is empty; add a container named {}", keys::WORKER_CONTAINER)),
        Some(worker) if worker["name"] == keys::WORKER_CONTAINER => {
            common::known_gpus(worker, &at.field("containers").index(0), annotations, request, out)
        }
        Some(_) => out.warn(
            at.field("containers").index(0).field("name"),
            format!("must be {} for services to find it; rename it", keys::WORKER_CONTAINER),
        ),
    }
}
