//! Rules that more than one kind shares.

use super::{ratchet::Ratchet, request::Request};
use crate::{
    json::Json,
    object::{
        FieldPath, Findings, Kind, Mode,
        container::{self, ContainerJson},
        keys,
        names::{self, LABEL_LIMIT},
        service,
    },
    text::{nearest, quoted},
    workload::public_host,
};
use serde_json::Value;

const KNATIVE_MISSING: &str = "this object would run in Knative (Serverless) mode, but Knative \
                               Serving is not installed; set this annotation to Standard, or \
                               install Knative Serving";

pub fn service_name(object: &Value, out: &mut Findings) {
    if !names::is_service_name(object.name()) {
        let rule = "use lower-case letters, digits and hyphens, starting with a letter and not \
                    ending with a hyphen";
        out.deny(
            FieldPath::new("metadata.name"),
            format!("{} cannot name a Service; {rule}", quoted(object.name())),
        );
    }
}

/// It lets whoever writes the spec run code in the server's interpreter.
pub fn python_path(container: &Value, at: impl FnOnce() -> FieldPath, out: &mut Findings) {
    if let Some(index) = container["env"]
        .items()
        .iter()
        .position(|variable| variable["name"] == "PYTHONPATH")
    {
        out.deny(
            at().field("env").index(index),
            "PYTHONPATH may not be set; remove it, and put the modules on the image's own path",
        );
    }
}

pub fn parallel_sizes(worker_spec: &Value, at: &FieldPath, out: &mut Findings) {
    if worker_spec["containers"].items().len() > 1 {
        out.deny(
            at.field("containers"),
            "a worker has one container; remove the others",
        );
    }
    for key in ["pipelineParallelSize", "tensorParallelSize"] {
        if let Some(size) = worker_spec[key].as_i64().filter(|size| *size < 1) {
            out.deny(at.field(key), format!("{size} is too small; use 1 or more"));
        }
    }
}

pub fn parallel_variables(head: &Value, at: &FieldPath, out: &mut Findings) {
    for (name, field) in [
        ("PIPELINE_PARALLEL_SIZE", "pipelineParallelSize"),
        ("TENSOR_PARALLEL_SIZE", "tensorParallelSize"),
    ] {
        if head.env(name).is_some() {
            out.deny(
                at.field("env"),
                format!("{name} is computed; remove it and set workerSpec.{field}"),
            );
        }
    }
}

/// In a multi-node pod every resource beyond the basic ones must be a known kind of GPU.
pub fn known_gpus(
    container: &Value,
    at: &FieldPath,
    annotations: (&Value, &FieldPath),
    request: Request<'_>,
    out: &mut Findings,
) {
    let configured = match request.config.multi_node.get() {
        Ok(config) => &config.custom_gpu_resource_type_list,
        Err(obstacle) => return out.deny(at.clone(), obstacle.message),
    };
    let Some(known) = container::gpu_resources(configured, annotations.0) else {
        return out.deny(
            annotations.1.field(keys::GPU_RESOURCE_TYPES),
            r#"must be a JSON list of resource names, such as ["example.com/gpu"]"#,
        );
    };
    let known: std::collections::HashSet<&str> = known.iter().map(String::as_str).collect();
    for bound in ["limits", "requests"] {
        for (name, _) in container["resources"][bound].entries() {
            if !["cpu", "memory", "storage", "ephemeral-storage"].contains(&name)
                && !known.contains(name)
            {
                let message = format!(
                    "is no known kind of GPU; list it in the annotation {}",
                    keys::GPU_RESOURCE_TYPES
                );
                out.deny(at.field("resources").field(bound).field(name), message);
            }
        }
    }
}

pub fn limits_cover_requests(
    resources: &Value,
    at: impl Fn() -> FieldPath,
    identity: impl Fn() -> String,
    out: &mut Ratchet,
) {
    for name in container::starved(resources) {
        let amount = |bound: &str| resources[bound][&name].to_string();
        let message = format!(
            "{} is below the request of {}; raise the limit or lower the request",
            amount("limits"),
            amount("requests")
        );
        out.deny(
            format!("{} {name}", identity()),
            at().field("resources").field("limits").field(&name),
            message,
        );
    }
}

/// The mode must be a known one, and one that the cluster can run.
pub fn runnable_mode(object: &Value, mode: Option<Mode>, request: Request<'_>, out: &mut Ratchet) {
    let at = || FieldPath::annotation(keys::DEPLOYMENT_MODE);
    if let Some(written) = object
        .annotation(keys::DEPLOYMENT_MODE)
        .filter(|written| Mode::parse(written).is_none())
    {
        out.deny(
            format!("mode {written}"),
            at(),
            format!(
                "{} is not a mode; use Standard, Knative or ModelMesh",
                quoted(written)
            ),
        );
    } else if mode == Some(Mode::Knative)
        && request.facts.catalog().lacks(Kind::KnativeService)
        && !request.config.site.tolerate_missing_knative
    {
        out.deny("knative", at(), KNATIVE_MISSING);
    }
}

/// The Knative gate's warnings, for when it does not refuse.
pub fn doubt_knative(mode: Mode, request: Request<'_>, out: &mut Findings) {
    let at = || FieldPath::annotation(keys::DEPLOYMENT_MODE);
    match request
        .facts
        .catalog()
        .served
        .get(&Kind::KnativeService)
        .filter(|_| mode == Mode::Knative)
    {
        Some(false) if request.config.site.tolerate_missing_knative => {
            out.warn(at(), KNATIVE_MISSING)
        }
        None if mode == Mode::Knative => {
            out.warn(
                at(),
                "Knative mode needs Knative Serving, and it is not known whether that is \
                 installed; if it is not, use Standard",
            );
        }
        _ => {}
    }
}

/// A name that is made from the object's, and what it is for.
pub struct Derived {
    pub purpose: &'static str,
    pub name: String,
}

/// The names of a workload that are limited to one DNS label.
pub fn derived_names(
    workload: String,
    object: &Value,
    mode: Mode,
    request: Request<'_>,
) -> Vec<Derived> {
    let mut derived = Vec::with_capacity(3);
    if mode == Mode::Standard {
        derived.push(Derived {
            purpose: "label value",
            name: names::app(&workload),
        });
        let metadata = &object["metadata"];
        let host = request.config.ingress.get().and_then(|config| {
            public_host(
                &workload,
                object.namespace(),
                &metadata["labels"],
                &metadata["annotations"],
                config,
            )
        });
        let labels = host
            .iter()
            .flat_map(|host| host.split('.'))
            .filter(|label| label.contains(&workload));
        derived.extend(labels.map(|label| Derived {
            purpose: "host label",
            name: label.to_owned(),
        }));
    }
    derived.push(Derived {
        purpose: "Service name",
        name: workload,
    });
    derived
}

pub fn names_fit(object: &Value, derived: &[Derived], out: &mut Ratchet) {
    let Some(longest) = derived
        .iter()
        .max_by_key(|derived| derived.name.len())
        .filter(|derived| derived.name.len() > LABEL_LIMIT)
    else {
        return;
    };
    let fits = object
        .name()
        .len()
        .saturating_sub(longest.name.len() - LABEL_LIMIT);
    let way_out = if fits > 0 {
        format!("use a name of at most {fits} characters")
    } else {
        "shorten the other parts of it".to_owned()
    };
    let message = format!(
        "the {} {} would be longer than {LABEL_LIMIT} characters; {way_out}",
        longest.purpose,
        quoted(&longest.name)
    );
    // One message for all, but a separate identity for each name, so that a new one is refused even
    // beside an old one.
    for too_long in derived
        .iter()
        .filter(|derived| derived.name.len() > LABEL_LIMIT)
    {
        out.deny(
            too_long.name.clone(),
            FieldPath::new("metadata.name"),
            message.clone(),
        );
    }
}

/// Annotations that look like a slip for one of KServe's, on the object or on any of its
/// components.
pub fn near_misses(request: Request<'_>, out: &mut Findings) {
    const PREFIX: &str = "serving.kserve.io";
    /// For the whole object, since each comparison is slow.
    const MOST_COMPARED: usize = 500;
    let object = request.object;
    let configured = request
        .config
        .credentials
        .get()
        .map_or("", |config| &config.storage_secret_name_annotation);
    let own = object["metadata"]["annotations"]
        .entries()
        .map(|(key, _)| (None, key));
    let of_components = service::components(object)
        .chain(service::canaries(object))
        .flat_map(|component| {
            component.spec["annotations"]
                .entries()
                .map(move |(key, _)| (Some(component), key))
        });
    let unknown = own
        .chain(of_components)
        .filter(|(_, key)| !keys::PUBLIC.contains(key) && *key != configured);
    for (component, key) in unknown.take(MOST_COMPARED) {
        let Some((prefix, name)) = key.split_once('/') else {
            continue;
        };
        let near_prefix = prefix.starts_with("serving.kubeflow.")
            || prefix == "kserve.io"
            || (prefix.len() < 24 && strsim::damerau_levenshtein(prefix, PREFIX) <= 3);
        let known = keys::PUBLIC.iter().map(|known| &known[PREFIX.len() + 1..]);
        if let Some(meant) = near_prefix.then(|| nearest(name, known)).flatten() {
            let holder =
                component.map_or_else(|| FieldPath::new("metadata"), |component| component.path());
            out.warn(
                holder.field("annotations").field(key),
                format!("has no effect; did you mean {PREFIX}/{meant}?"),
            );
        }
    }
}
