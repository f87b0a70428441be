//! A predictor's pod from its model and its runtime.

use super::{
    expander::Expander,
    image,
    oddities::{FLAG_REPEATED, IMAGE_REWRITTEN, TEMPLATE_ESCAPED},
    resolver::{Resolver, invalid, pod_of},
};
use crate::{
    facts::{
        runtime::{Runtime, Server},
        runtime_choice::Wanted,
    },
    go::merge,
    json::{Json, only, without},
    object::{
        FieldPath, Obstacle,
        container::{self, ContainerJson, variable},
        keys,
        service::{Component, MODEL_FIELDS},
        view::{Container, ModelSpec, PredictorSpec},
    },
    text::quoted,
};
use serde_json::Value;
use std::{cell::LazyCell, collections::HashSet};

/// The fields that a runtime contributes to a pod, besides its containers.
const POD_FIELDS: &[&str] = &[
    "affinity",
    "imagePullSecrets",
    "nodeSelector",
    "resourceClaims",
    "schedulerName",
    "tolerations",
    "volumes",
];

/// Chooses the predictor's runtime, and fills in the `model` fields that depend on that runtime.
pub fn select<'a>(
    resolver: &mut Resolver<'a>,
    predictor: &mut Value,
    at: &FieldPath,
) -> Result<&'a Runtime, Obstacle> {
    let written = PredictorSpec::of(predictor);
    let runtime = resolver.cx.facts.catalog().select_runtime(&Wanted {
        namespace: resolver.service.namespace(),
        model: written.model().json(),
        at: &at.field("model"),
        multi_node: written.worker_spec().is_set(),
        on_namespaced: resolver
            .service
            .status()
            .serving_runtime_name()
            .filled()
            .is_some(),
    })?;
    resolver.out.runtime = Some((runtime.name.clone(), runtime.cluster_wide));
    let model = predictor.at("model");
    model.set("runtime", runtime.name.as_str());
    complete(
        model,
        runtime.server,
        resolver.service.name(),
        &mut resolver.out.labels,
    );
    model.set_default(
        "protocolVersion",
        runtime.first_protocol().unwrap_or_default(),
    );
    Ok(runtime)
}

/// Adds the protocol, variables, flags and labels that MLServer, TorchServe and Triton need. Their
/// runtimes' containers are set up through those variables and labels.
fn complete(model: &mut Value, server: Server, service: &str, labels: &mut Value) {
    let written = ModelSpec::of(model);
    let has_storage = written.storage_uri().is_set() || written.storage().is_set();
    match server {
        Server::MlServer => {
            model.set_default("protocolVersion", "v2");
            if has_storage {
                model.default_env("MLSERVER_MODEL_NAME", service);
                model.default_env("MLSERVER_MODEL_URI", keys::MODEL_DIR);
            } else {
                model.default_env("MLSERVER_LOAD_MODELS_AT_STARTUP", "false");
            }
            let class = match ModelSpec::of(model).model_format().name().text() {
                "xgboost" => "mlserver_xgboost.XGBoostModel",
                "lightgbm" => "mlserver_lightgbm.LightGBMModel",
                "mlflow" => "mlserver_mlflow.MLflowRuntime",
                _ => "mlserver_sklearn.SKLearnModel",
            };
            labels.set("modelClass", class);
        }
        Server::TorchServe => {
            model.set_default("protocolVersion", "v1");
            let protocol = ModelSpec::of(model).protocol_version().text().to_owned();
            labels.set(
                "serviceEnvelope",
                if protocol.ends_with("v2") {
                    "kservev2"
                } else {
                    "kserve"
                },
            );
            model
                .list("env")
                .push(variable("PROTOCOL_VERSION", &protocol));
        }
        Server::Triton => {
            model.set_default("protocolVersion", "v2");
            if !has_storage {
                model
                    .list("args")
                    .push("--model-control-mode=explicit".into());
            }
        }
        _ => {}
    }
}

/// Returns the user's container merged over the runtime's. The user's `args` are appended to the
/// runtime's; everything else merges.
pub fn merged_container(inherited: &Value, own: &Value) -> Value {
    let mut merged = inherited.clone();
    merge::containers(&mut merged, own);
    let own = Container::of(own);
    if own.args().is_set() {
        let args = Container::of(inherited)
            .args()
            .texts()
            .chain(own.args().texts());
        merged.set("args", args.collect::<Value>());
    }
    if let Some(resources) = merged.get_mut("resources")
        && own.resources().is_set()
    {
        container::yield_to(own.resources().json(), resources);
    }
    merged
}

/// Returns the user's pod fields merged over the runtime's.
pub fn merged_pod(inherited: &Value, own: &Value) -> Value {
    let mut pod = only(inherited, POD_FIELDS);
    merge::strategic(&mut pod, &pod_of(own));
    pod
}

pub fn pod(
    resolver: &mut Resolver<'_>,
    predictor: Component<'_>,
    runtime: &Runtime,
) -> Result<Value, Obstacle> {
    let model = predictor.view().model();
    let at = predictor.path().field("model");
    let inherited = runtime.view().containers();
    let own = predictor.view().containers();
    let server = inherited.named(keys::MODEL_CONTAINER).ok_or_else(|| {
        let message = format!(
            "the runtime {} has no container named {}; add one",
            quoted(&runtime.name),
            keys::MODEL_CONTAINER
        );
        invalid(at.field("runtime"), message)
    })?;
    if let Some(flag) = repeated_flag(*server, model.view())
        && !lets_the_last_flag_win(runtime)
    {
        let message = format!(
            "{} is passed by the runtime {} too, so the server gets it twice, yours last; remove \
             yours, or use a runtime that does not pass it",
            quoted(flag),
            quoted(&runtime.name)
        );
        resolver
            .out
            .oddities
            .report(FLAG_REPEATED, at.field("args"), message);
    }
    let transformer = match (
        inherited.named(keys::TRANSFORMER_CONTAINER),
        own.named(keys::TRANSFORMER_CONTAINER),
    ) {
        (Some(inherited), Some(own)) => Some(merged_container(inherited.json(), own.json())),
        (inherited, own) => inherited
            .as_deref()
            .or(own.as_ref())
            .map(|only| only.json().clone()),
    };
    let mut containers = vec![merged_container(
        server.json(),
        &without(model.json(), MODEL_FIELDS),
    )];
    containers.extend(transformer);

    expand_all(resolver, &mut containers, runtime, at)?;
    if let Some((field, message)) = image::choose(&mut containers[0], model, runtime.server) {
        let at = predictor.path().field("model").field(field);
        resolver.out.oddities.report(IMAGE_REWRITTEN, at, message);
    }

    let merged = [keys::MODEL_CONTAINER, keys::TRANSFORMER_CONTAINER];
    let of_runtime = inherited
        .iter()
        .map(|named| *named)
        .filter(|sidecar| !merged.contains(&sidecar.name().text()));
    let of_user = own
        .iter()
        .filter(|sidecar| sidecar.name() != keys::TRANSFORMER_CONTAINER);
    containers.extend(
        of_runtime
            .chain(of_user)
            .map(|sidecar| sidecar.json().clone()),
    );
    let mut pod = merged_pod(&runtime.spec, predictor.spec);
    pod.set("containers", containers);
    Ok(pod)
}

fn expand_all(
    resolver: &mut Resolver<'_>,
    containers: &mut [Value],
    runtime: &Runtime,
    at: FieldPath,
) -> Result<(), Obstacle> {
    let mut expander = Expander::new(resolver.service, &resolver.out.labels, &mut resolver.budget);
    let outcomes = Vec::from_iter(
        containers
            .iter_mut()
            .map(|container| expander.expand(container)),
    );
    let has_escaped = expander.has_escaped;
    for (container, expanded) in containers.iter().zip(outcomes) {
        resolver.budget.check()?;
        let expanded = expanded.map_err(|error| {
            let container = quoted(Container::of(container).name().text());
            let place = format!(
                "the container {container} on the runtime {}",
                quoted(&runtime.name)
            );
            let message = format!("a {{{{ }}}} template in {place} cannot be expanded: {error}");
            invalid(at.clone(), message)
        });
        resolver.pass(expanded)?;
    }
    if has_escaped {
        let message = "a template's value holds < > & ' \" or +, which reach the server as HTML \
                       entities; avoid them";
        resolver.out.oddities.report(TEMPLATE_ESCAPED, at, message);
    }
    Ok(())
}

/// Whether the runtime's server takes the last value of a repeated flag. The stock servers do, and
/// repeating a flag is the documented way to override it. The exception is Triton, which
/// accumulates the values of some flags.
fn lets_the_last_flag_win(runtime: &Runtime) -> bool {
    match runtime.server {
        Server::Triton => false,
        Server::Other => runtime.name.starts_with("kserve-"),
        _ => true,
    }
}

fn repeated_flag<'a>(inherited: Container<'a>, own: Container<'a>) -> Option<&'a str> {
    let flags = |container: Container<'a>| {
        container
            .args()
            .texts()
            .filter_map(|arg| arg.split('=').next())
            .filter(|flag| flag.starts_with("--"))
    };
    let passed = LazyCell::new(|| HashSet::<&str>::from_iter(flags(inherited)));
    flags(own).find(|flag| passed.contains(flag))
}
