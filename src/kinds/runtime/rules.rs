//! The rules of a ServingRuntime or a ClusterServingRuntime. A disabled runtime is exempt from all
//! but the warning about restarts.

use super::restarts;
use crate::{
    facts::{
        fact::shelved,
        runtime::{Runtime, claim},
    },
    json::Json,
    no_effect::{self, Holder, NO_EFFECT, Situation},
    object::{
        Findings, Kind, Mode, Rule, keys,
        view::{NamedContainer, Object, RuntimeSpec, ServingRuntime, SupportedFormat},
    },
    rules::{
        Report, Request, Subject, apply,
        containers::{self, PYTHON_PATH},
        multi_node::{self, PARALLEL_SIZE, UNKNOWN_GPU, WORKER_CONTAINERS},
    },
    text::quoted,
};
use serde_json::Value;
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

type Check = fn(&Candidate<'_>, &mut Report<'_>);

pub const RULES: &[Rule<Check>] = &[
    Rule::refusal(
        "priorities-differ",
        "The versions of one format have different priorities. Only a warning for the first \
         runtime in its scope.",
        priorities_differ,
    ),
    Rule::refusal(
        "priority-tied",
        "Another runtime offers the same format at the same priority.",
        priority_tied,
    ),
    PYTHON_PATH.checked_by(python_path),
    WORKER_CONTAINERS.checked_by(worker_containers),
    PARALLEL_SIZE.checked_by(parallel_size),
    UNKNOWN_GPU.checked_by(unknown_gpu),
    Rule::refusal(
        "workers-removed",
        "A runtime's `workerSpec` cannot be removed.",
        workers_removed,
    ),
    Rule::warning(
        "runtime-without-server",
        "A runtime has no container named `kserve-container`.",
        runtime_without_server,
    ),
    NO_EFFECT.checked_by(no_effect),
];

pub struct Candidate<'a> {
    request: Request<'a>,
    spec: RuntimeSpec<'a>,
    /// The runtimes in the namespace of the runtime under review, or all ClusterServingRuntimes if
    /// it is one, sorted by name. They may include the stored version of the runtime under review.
    peers: &'a [Arc<Runtime>],
}

impl Subject for Candidate<'_> {
    fn object(&self) -> &Value {
        self.request.object
    }
}

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let catalog = request.facts.catalog();
    let peers = match request.kind {
        Kind::ServingRuntime => shelved(&catalog.runtimes, request.object.namespace()),
        _ => shelved(&catalog.cluster_runtimes, ""),
    };
    let spec = ServingRuntime::of(request.object).spec();
    if !spec.disabled().is_on() {
        apply(
            RULES,
            &Candidate {
                request,
                spec,
                peers,
            },
            out,
        );
    }
    // Disabling a runtime moves services too, so restarts are counted for a disabled one as well.
    if !out.refuses() {
        apply(restarts::RULES, &request, out);
    }
}

impl<'a> Candidate<'a> {
    fn cached(&self) -> Option<&'a Runtime> {
        let name = self.request.object.name();
        let index = self
            .peers
            .binary_search_by(|peer| peer.name.as_str().cmp(name));
        index.ok().map(|index| &*self.peers[index])
    }

    /// Returns the runtime's `kserve-container` containers if it has a `workerSpec`, else nothing.
    fn heads(&self) -> impl Iterator<Item = NamedContainer<'a>> {
        let has_workers = self.spec.worker_spec().is_set();
        self.spec
            .containers()
            .iter()
            .filter(move |container| has_workers && container.name() == keys::MODEL_CONTAINER)
    }
}

/// Reports auto-selected versions of one format that have different priorities. KServe does not
/// check the first ServingRuntime in a namespace or the first ClusterServingRuntime, so creating
/// one of those only warns.
fn priorities_differ(runtime: &Candidate<'_>, out: &mut Report<'_>) {
    let is_alone = runtime.peers.len() == usize::from(runtime.cached().is_some());
    let mut seen = BTreeMap::new();
    for format in runtime.spec.offered() {
        let name = format.name().text();
        let priority = format.priority().get();
        if let (Some(earlier), Some(own)) = (*seen.entry(name).or_insert(priority), priority)
            && earlier != own
        {
            let message = format!(
                "{} has priority {earlier} above; give all its versions the same",
                quoted(name)
            );
            if is_alone && runtime.request.old.is_none() {
                out.tolerate(format.priority(), message);
            } else {
                out.add(format.priority(), message);
            }
        }
    }
}

/// Reports a format that another runtime offers at the same priority, since the selection of a
/// runtime must have one answer.
fn priority_tied(runtime: &Candidate<'_>, out: &mut Report<'_>) {
    const MOST_RIVALS: usize = 10;
    let spec = runtime.spec;
    let offers: Vec<SupportedFormat<'_>> = spec.offered().collect();
    let mut claimed: BTreeMap<u64, usize> = BTreeMap::new();
    for (index, offer) in offers.iter().enumerate() {
        if let Some(claim) = claim(*offer) {
            claimed.entry(claim).or_insert(index);
        }
    }
    let spoken: HashSet<&str> = spec.protocol_versions().texts().collect();
    // The cheapest test comes first, since there may be thousands of peers.
    let competes = |peer: &&Arc<Runtime>| {
        peer.claims()
            .iter()
            .any(|claim| claimed.contains_key(claim))
            && peer.name != runtime.request.object.name()
            && !peer.is_disabled()
            && peer.is_multi_model() == spec.multi_model().is_on()
            && peer
                .protocols()
                .iter()
                .any(|protocol| spoken.contains(protocol.text()))
    };
    for rival in runtime.peers.iter().filter(competes).take(MOST_RIVALS) {
        let tied: BTreeSet<&usize> = rival
            .claims()
            .iter()
            .filter_map(|claim| claimed.get(claim))
            .collect();
        for offer in tied.into_iter().map(|index| offers[*index]) {
            let message = format!(
                "the runtime {} offers {} at priority {} too; choose another priority",
                quoted(&rival.name),
                quoted(offer.name().text()),
                offer.priority().json()
            );
            out.add(offer.priority(), message);
        }
    }
}

fn python_path(runtime: &Candidate<'_>, out: &mut Report<'_>) {
    let of_workers = runtime.spec.worker_spec().containers();
    for container in runtime.spec.containers().iter().chain(of_workers) {
        containers::python_path(*container, out);
    }
}

fn worker_containers(runtime: &Candidate<'_>, out: &mut Report<'_>) {
    const NAME: &str = keys::WORKER_CONTAINER;
    let Some(workers) = runtime.spec.worker_spec().if_set() else {
        return;
    };
    multi_node::several_workers(workers.view(), out);
    let name = workers.containers().first().name();
    if workers.containers().is_empty() {
        out.add(
            workers.containers(),
            format!("is empty; add a container named {NAME}"),
        );
    } else if name != NAME {
        out.tolerate(
            name,
            format!("must be {NAME} for services to find it; rename it"),
        );
    }
}

fn parallel_size(runtime: &Candidate<'_>, out: &mut Report<'_>) {
    multi_node::parallel_sizes(runtime.spec.worker_spec().view(), out);
    for head in runtime.heads() {
        multi_node::parallel_variables(*head, out);
    }
}

fn unknown_gpu(runtime: &Candidate<'_>, out: &mut Report<'_>) {
    let spec = runtime.spec;
    let worker = spec.worker_spec().containers().first();
    let worker = (worker.name() == keys::WORKER_CONTAINER).then_some(worker);
    for container in runtime.heads().chain(worker) {
        multi_node::unknown_gpu(*container, spec.annotations(), runtime.request.config, out);
    }
}

fn workers_removed(runtime: &Candidate<'_>, out: &mut Report<'_>) {
    let old = runtime
        .request
        .old
        .map(|old| ServingRuntime::of(old).spec());
    let before = old.or(runtime.cached().map(Runtime::view));
    let workers = runtime.spec.worker_spec();
    if workers.is_missing() && before.is_some_and(|before| before.worker_spec().is_set()) {
        out.add(
            workers,
            "cannot be removed, since multi-node services depend on it; create another runtime",
        );
    }
}

fn runtime_without_server(runtime: &Candidate<'_>, out: &mut Report<'_>) {
    const NAME: &str = keys::MODEL_CONTAINER;
    let containers = runtime.spec.containers();
    if !runtime.spec.multi_model().is_on() && containers.named(NAME).is_none() {
        out.add(
            containers,
            format!(
                "none is named {NAME}, so no service can run on this runtime; rename the server"
            ),
        );
    }
}

fn no_effect(runtime: &Candidate<'_>, out: &mut Report<'_>) {
    let request = runtime.request;
    // No setting of a runtime depends on the mode.
    let situation = Situation {
        object: Object::of(request.object),
        holder: Holder::Runtime,
        rendered: None,
        mode: Mode::Standard,
        cx: request.context(),
    };
    no_effect::judge::settings(&[situation], out);
}
