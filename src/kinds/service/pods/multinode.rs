//! Lays out a multi-node predictor: the number of nodes, the GPUs of each node, and the environment
//! variables of the head and the workers.

use super::{
    predictor::{merged_container, merged_pod},
    resolver::{Resolver, invalid},
};
use crate::{
    facts::runtime::Runtime,
    go::Quantity,
    json::Json,
    object::{
        FieldPath, Mode, Obstacle,
        container::{ContainerJson, gpu_resources},
        keys, names, reasons,
        service::Component,
        uri::scheme,
        view::{Container, Int64, RuntimeWorkers, WorkerSpec},
    },
    workload::Workload,
};
use serde_json::{Value, json};

#[derive(Debug, PartialEq)]
struct Layout {
    nodes: i64,
    head_gpus: i64,
    worker_gpus: i64,
}

/// Spreads `total` GPUs over Ray nodes. `head` and `worker` are the GPUs requested for each such
/// node, and zero means that the user asked for no particular number.
fn ray_layout(total: i64, head: i64, worker: i64) -> Layout {
    if worker <= 0 {
        let head = head.max(1);
        return Layout {
            nodes: 1 + (total - head).max(0),
            head_gpus: head,
            worker_gpus: 1,
        };
    }
    let nodes = (total - 1) / worker + 1;
    if nodes == 1 || head >= total {
        return Layout {
            nodes: 1,
            head_gpus: total,
            worker_gpus: 0,
        };
    }
    Layout {
        nodes,
        head_gpus: if head > 0 {
            head
        } else {
            total - worker * (nodes - 1)
        },
        worker_gpus: worker,
    }
}

/// How a model is cut up: into `pipeline` stages, of `tensor` GPUs each.
#[derive(Clone, Copy)]
struct Parallelism {
    pipeline: i64,
    tensor: i64,
}

/// Completes the head and the workers of a predictor that has a `workerSpec`.
pub fn split(
    resolver: &Resolver<'_>,
    predictor: Component<'_>,
    runtime: Option<&Runtime>,
    head: &mut Workload,
    workers: &mut Workload,
) -> Result<(), Obstacle> {
    let own = predictor.view().worker_spec();
    let at = || predictor.path().field("workerSpec");
    let Some(runtime) = runtime.filter(|runtime| runtime.view().worker_spec().is_set()) else {
        let message = "needs a model whose runtime has a workerSpec too; name such a runtime";
        return Err(Obstacle::new(
            reasons::INVALID_WORKER_SPEC_NOT_SET,
            at(),
            message,
        ));
    };
    let inherited = runtime.view().worker_spec();
    let mut worker = worker_container(inherited, own).map_err(|message| invalid(at(), message))?;
    let Some(server) = head.pod.named_mut("containers", keys::MODEL_CONTAINER) else {
        let at = predictor.path().field("model").field("name");
        return Err(invalid(at, "must not be set; remove it"));
    };
    let sizes = Parallelism::of(inherited, own);
    let config = resolver.cx.config.multi_node.get()?;
    let configured = &config.custom_gpu_resource_type_list;
    let layout = sizes.layout(runtime, server, &worker, configured);
    sizes
        .check(&layout)
        .map_err(|message| Obstacle::new(reasons::INVALID_GPU_ALLOCATION, at(), message))?;

    let service = resolver.service.name();
    let generation = resolver.service.generation().unwrap_or(1);
    sizes.tell(server);
    layout.tell(server, layout.head_gpus);
    server.set_env("MODEL_NAME", service);
    if matches!(
        predictor.storage_uri().and_then(scheme),
        Some("pvc" | "oci")
    ) {
        server.set_env("MODEL_DIR", keys::MODEL_DIR);
    }
    layout.tell(&mut worker, layout.worker_gpus);
    sizes.tell(&mut worker);
    let node_service = |part| names::node_service(&head.name, part, generation);
    worker.set_env("ISVC_NAME", service);
    worker.set_env("HEAD_SVC", &node_service("head"));
    worker.set_env("WORKER_SVC", &node_service("workers"));
    if resolver.mode == Mode::Standard {
        claim_gpus(server, layout.head_gpus, configured, &head.annotations)?;
        claim_gpus(
            &mut worker,
            layout.worker_gpus,
            configured,
            &workers.annotations,
        )?;
    }

    head.labels.set(keys::GENERATION, generation.to_string());
    workers.labels.set(keys::GENERATION, generation.to_string());
    workers.name = names::worker(&format!("{service}-predictor"));
    workers.settings.set("minReplicas", layout.nodes - 1);
    workers.pod = merged_pod(inherited.json(), own.json());
    workers.pod.set("containers", json!([worker]));
    Ok(())
}

fn worker_container(inherited: RuntimeWorkers<'_>, own: WorkerSpec<'_>) -> Result<Value, String> {
    let name = keys::WORKER_CONTAINER;
    let worker = inherited.containers().named(name).ok_or_else(|| {
        format!("the runtime's workerSpec has no container named {name}; add one")
    })?;
    let mut worker = merged_container(worker.json(), own.containers().first().json());
    worker.set("name", name);
    Ok(worker)
}

impl Layout {
    fn tell(&self, container: &mut Value, gpus: i64) {
        container.set_env("RAY_NODE_COUNT", &self.nodes.to_string());
        container.set_env("REQUEST_GPU_COUNT", &gpus.to_string());
    }
}

impl Parallelism {
    fn of(inherited: RuntimeWorkers<'_>, own: WorkerSpec<'_>) -> Parallelism {
        let size = |own: Int64<'_>, inherited: Int64<'_>| {
            own.get()
                .or(inherited.get())
                .unwrap_or(1)
                .clamp(1, i32::MAX.into())
        };
        Parallelism {
            pipeline: size(
                own.pipeline_parallel_size(),
                inherited.pipeline_parallel_size(),
            ),
            tensor: size(own.tensor_parallel_size(), inherited.tensor_parallel_size()),
        }
    }

    fn layout(
        self,
        runtime: &Runtime,
        server: &Value,
        worker: &Value,
        configured: &[String],
    ) -> Layout {
        if runtime.view().annotations().get(keys::EXECUTOR_BACKEND) == "mp" {
            return Layout {
                nodes: self.pipeline,
                head_gpus: self.tensor,
                worker_gpus: self.tensor,
            };
        }
        let counted = gpu_resources(configured, &Value::Null).unwrap_or_default();
        let requested = |container: &Value| {
            counted
                .iter()
                .find_map(|name| {
                    Container::of(container)
                        .resources()
                        .requests()
                        .get(name)
                        .get()
                })
                .map_or(0, |gpus| gpus.units())
        };
        ray_layout(
            self.pipeline * self.tensor,
            requested(server),
            requested(worker),
        )
    }

    fn check(self, layout: &Layout) -> Result<(), String> {
        let needed = self.pipeline * self.tensor;
        let on_workers = layout.worker_gpus.saturating_mul(layout.nodes - 1);
        let available = layout.head_gpus.saturating_add(on_workers);
        if available < needed {
            return Err(format!(
                "the parallel sizes need {needed} GPUs, but the nodes would have {available}; \
                 request more on the head"
            ));
        }
        Ok(())
    }

    fn tell(self, container: &mut Value) {
        container.set_env("PIPELINE_PARALLEL_SIZE", &self.pipeline.to_string());
        container.set_env("TENSOR_PARALLEL_SIZE", &self.tensor.to_string());
    }
}

/// Sets a container's GPU request and limit to `count`, on the kind of GPU that it already asks
/// for, or else on NVIDIA's.
fn claim_gpus(
    container: &mut Value,
    count: i64,
    configured: &[String],
    annotations: &Value,
) -> Result<(), Obstacle> {
    let known = gpu_resources(configured, annotations).ok_or_else(|| {
        Obstacle::new(
            reasons::INVALID_ANNOTATION,
            FieldPath::annotation(keys::GPU_RESOURCE_TYPES),
            "must be a JSON list of resource names",
        )
    })?;
    let resources = container.at("resources");
    let asks_for = |name: &&String| {
        ["limits", "requests"].iter().any(|bound| {
            Quantity::of(&resources[bound][*name]).is_some_and(|gpus| gpus.units() != 0)
        })
    };
    let name = known
        .iter()
        .find(asks_for)
        .map_or("nvidia.com/gpu", String::as_str);
    for bound in ["limits", "requests"] {
        resources.at(bound).set(name, &Quantity::whole(count));
    }
    Ok(())
}
