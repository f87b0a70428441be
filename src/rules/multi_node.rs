//! The rules that services and runtimes share for multi-node serving, in which a head pod runs the
//! model together with the worker pods that `workerSpec` describes.

use super::report::Report;
use crate::{
    config::Config,
    object::{
        Rule,
        container::gpu_resources,
        keys,
        view::{Container, StringMap, WorkerSpec},
    },
};
use std::collections::HashSet;

pub const WORKER_CONTAINERS: Rule = Rule::refusal(
    "worker-containers",
    "A `workerSpec` has more than one container, or a runtime's has none. Only a warning if a \
     runtime's is misnamed.",
    (),
);

pub const PARALLEL_SIZE: Rule = Rule::refusal(
    "parallel-size",
    "A parallel size is below 1, or is given as a variable.",
    (),
);

pub const UNKNOWN_GPU: Rule = Rule::refusal(
    "unknown-gpu",
    "A multi-node container asks for a resource that is no known kind of GPU.",
    (),
);

pub fn several_workers(workers: WorkerSpec<'_>, out: &mut Report<'_>) {
    if workers.containers().len() > 1 {
        out.add(
            workers.containers(),
            "a worker has one container; remove the others",
        );
    }
}

pub fn parallel_sizes(workers: WorkerSpec<'_>, out: &mut Report<'_>) {
    for field in [
        workers.pipeline_parallel_size(),
        workers.tensor_parallel_size(),
    ] {
        if let Some(size @ ..1) = field.get() {
            out.add(field, format!("{size} is too small; use 1 or more"));
        }
    }
}

pub fn parallel_variables(head: Container<'_>, out: &mut Report<'_>) {
    for (name, field) in [
        ("PIPELINE_PARALLEL_SIZE", "pipelineParallelSize"),
        ("TENSOR_PARALLEL_SIZE", "tensorParallelSize"),
    ] {
        if head.variable(name).is_some() {
            out.add(
                head.env(),
                format!("{name} is computed; remove it and set workerSpec.{field}"),
            );
        }
    }
}

pub fn unknown_gpu(
    container: Container<'_>,
    annotations: StringMap<'_>,
    config: &Config,
    out: &mut Report<'_>,
) {
    const BASIC: [&str; 4] = ["cpu", "memory", "storage", "ephemeral-storage"];
    let configured = match config.multi_node.get() {
        Ok(config) => &config.custom_gpu_resource_type_list,
        Err(obstacle) => return out.add(container, obstacle.message),
    };
    let Some(known) = gpu_resources(configured, annotations.json()) else {
        let message = r#"must be a JSON list of resource names, such as ["example.com/gpu"]"#;
        return out.add(annotations.get(keys::GPU_RESOURCE_TYPES), message);
    };
    let known: HashSet<&str> = known.iter().map(String::as_str).chain(BASIC).collect();
    let resources = container.resources();
    for (name, amount) in resources.limits().iter().chain(resources.requests().iter()) {
        if !known.contains(name) {
            out.add(
                amount,
                format!(
                    "is no known kind of GPU; list it in the annotation {}",
                    keys::GPU_RESOURCE_TYPES
                ),
            );
        }
    }
}
