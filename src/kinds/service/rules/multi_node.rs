//! The rules of a predictor that has a `workerSpec`.

use super::candidate::{Candidate, Check};
use crate::{
    object::{
        Rule, keys,
        uri::scheme,
        view::{ModelSpec, WorkerSpec},
    },
    rules::{
        Report,
        multi_node::{self as shared, PARALLEL_SIZE, UNKNOWN_GPU, WORKER_CONTAINERS},
    },
};

pub const RULES: &[Rule<Check>] = &[
    WORKER_CONTAINERS.checked_by(worker_containers),
    PARALLEL_SIZE.checked_by(parallel_size),
    UNKNOWN_GPU.checked_by(unknown_gpu),
    Rule::refusal(
        "multi-node-storage",
        "A multi-node model is neither on a claim nor in an image.",
        multi_node_storage,
    ),
    Rule::refusal(
        "multi-node-autoscaler",
        "A multi-node predictor's autoscaler class is not `none`.",
        multi_node_autoscaler,
    ),
];

fn workers<'a>(service: &Candidate<'a>) -> WorkerSpec<'a> {
    service.view.spec().predictor().worker_spec()
}

/// Returns the predictor's `model`, if the predictor has a `workerSpec`.
fn head<'a>(service: &Candidate<'a>) -> Option<ModelSpec<'a>> {
    workers(service).if_set()?;
    service.view.spec().predictor().model().if_set()
}

fn worker_containers(service: &Candidate<'_>, out: &mut Report<'_>) {
    shared::several_workers(workers(service), out);
}

fn parallel_size(service: &Candidate<'_>, out: &mut Report<'_>) {
    shared::parallel_sizes(workers(service), out);
    if let Some(head) = head(service) {
        shared::parallel_variables(head.view(), out);
    }
}

fn unknown_gpu(service: &Candidate<'_>, out: &mut Report<'_>) {
    let head = head(service).map(|head| head.view());
    for container in workers(service).containers().iter().chain(head) {
        shared::unknown_gpu(
            container,
            service.view.annotations(),
            service.request.config,
            out,
        );
    }
}

fn multi_node_storage(service: &Candidate<'_>, out: &mut Report<'_>) {
    if let Some(uri) = head(service).map(|head| head.storage_uri())
        && !matches!(scheme(uri.text()), Some("pvc" | "oci"))
    {
        out.add(
            uri,
            "every node needs the same files; use a pvc:// or oci:// URI",
        );
    }
}

fn multi_node_autoscaler(service: &Candidate<'_>, out: &mut Report<'_>) {
    if head(service).is_none() {
        return;
    }
    let class = service.view.annotations().get(keys::AUTOSCALER_CLASS);
    if class != "none" {
        out.add(
            class,
            "a multi-node predictor cannot be autoscaled; set this to none",
        );
    }
}
