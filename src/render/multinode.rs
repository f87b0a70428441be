//! A predictor that spans nodes: how many, with how many GPUs each, and what each is told.

use super::{
    predictor::{merged_container, merged_pod},
    resolve::{Resolver, Workload, invalid},
};
use crate::api::{
    FieldPath, Json, Quantity,
    container::{Container, gpu_resources},
    findings::Obstacle,
    keys, names,
    runtime::Runtime,
    service::{Component, Mode},
    storage::scheme,
};
use serde_json::{Value, json};

#[derive(Debug, PartialEq)]
struct Layout {
    nodes: i64,
    head_gpus: i64,
    worker_gpus: i64,
}

/// Spreads `total` GPUs over Ray nodes. A count of zero means that the user asked for none in
/// particular.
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

/// Completes the head and the workers of a predictor that has a `workerSpec`.
pub fn split(
    resolver: &Resolver<'_>,
    predictor: Component<'_>,
    runtime: Option<&Runtime>,
    head: &mut Workload,
    workers: &mut Workload,
) -> Result<(), Obstacle> {
    let own = &predictor.spec["workerSpec"];
    let at = predictor.path().field("workerSpec");
    let Some((runtime, inherited)) =
        runtime.and_then(|runtime| Some((runtime, runtime.spec.get("workerSpec")?)))
    else {
        return Err(Obstacle::new(
            "InvalidWorkerSpecNotSet",
            at,
            "needs a model whose runtime has a workerSpec too; name such a runtime",
        ));
    };
    let Some(worker) = inherited["containers"].named(keys::WORKER_CONTAINER) else {
        return Err(invalid(
            at,
            format!(
                "the runtime's workerSpec has no container named {}; add one",
                keys::WORKER_CONTAINER
            ),
        ));
    };
    let mut worker = merged_container(worker, &own["containers"][0]);
    worker.set("name", keys::WORKER_CONTAINER);
    let Some(server) = head.pod.named_mut("containers", keys::MODEL_CONTAINER) else {
        return Err(invalid(
            predictor.path().field("model").field("name"),
            "must not be set; remove it",
        ));
    };

    let size = |key: &str| {
        own[key]
            .as_i64()
            .or(inherited[key].as_i64())
            .unwrap_or(1)
            .clamp(1, i32::MAX.into())
    };
    let pipeline = size("pipelineParallelSize");
    let tensor = size("tensorParallelSize");
    let configured = &resolver
        .cx
        .config
        .multi_node
        .get()?
        .custom_gpu_resource_type_list;
    let layout = if runtime.spec["annotations"][keys::EXECUTOR_BACKEND] == "mp" {
        Layout {
            nodes: pipeline,
            head_gpus: tensor,
            worker_gpus: tensor,
        }
    } else {
        let counted = gpu_resources(configured, &Value::Null).unwrap_or_default();
        let requested = |container: &Value| {
            counted
                .iter()
                .find_map(|name| Quantity::of(&container["resources"]["requests"][name]))
                .map_or(0, |gpus| gpus.units())
        };
        ray_layout(pipeline * tensor, requested(server), requested(&worker))
    };
    let available = layout
        .head_gpus
        .saturating_add(layout.worker_gpus.saturating_mul(layout.nodes - 1));
    if available < pipeline * tensor {
        let message = format!(
            "the parallel sizes need {} GPUs, but the nodes would have {available}; request more \
             on the head",
            pipeline * tensor
        );
        return Err(Obstacle::new("InvalidGPUAllocation", at, message));
    }

    let service = resolver.service.name();
    let generation = resolver.service["metadata"]["generation"]
        .as_i64()
        .unwrap_or(1);
    let sizes = [
        ("PIPELINE_PARALLEL_SIZE", pipeline),
        ("TENSOR_PARALLEL_SIZE", tensor),
    ];
    let counts = |gpus| {
        [
            ("RAY_NODE_COUNT", layout.nodes),
            ("REQUEST_GPU_COUNT", gpus),
        ]
    };
    [sizes, counts(layout.head_gpus)]
        .concat()
        .iter()
        .for_each(|(name, number)| server.set_env(name, &number.to_string()));
    server.set_env("MODEL_NAME", service);
    if matches!(
        predictor.storage_uri().and_then(scheme),
        Some("pvc" | "oci")
    ) {
        server.set_env("MODEL_DIR", keys::MODEL_DIR);
    }
    [counts(layout.worker_gpus), sizes]
        .concat()
        .iter()
        .for_each(|(name, number)| worker.set_env(name, &number.to_string()));
    worker.set_env("ISVC_NAME", service);
    worker.set_env(
        "HEAD_SVC",
        &names::node_service(&head.name, "head", generation),
    );
    worker.set_env(
        "WORKER_SVC",
        &names::node_service(&head.name, "workers", generation),
    );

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
    workers.pod = merged_pod(inherited, own);
    workers.pod.set("containers", json!([worker]));
    Ok(())
}

/// Sets the count on the kind of GPU that the container already asks for, or else on NVIDIA's.
fn claim_gpus(
    container: &mut Value,
    count: i64,
    configured: &[String],
    annotations: &Value,
) -> Result<(), Obstacle> {
    let known = gpu_resources(configured, annotations).ok_or_else(|| {
        Obstacle::new(
            "InvalidAnnotation",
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
