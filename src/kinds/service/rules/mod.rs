//! The rules of an InferenceService.

mod advice;
mod scaling;
mod storage;

use crate::{
    json::Json,
    object::{
        FieldPath, Findings, Mode, Scaler,
        container::ContainerJson,
        keys, names,
        service::{self, Component, Role},
        uri::scheme,
    },
    rules::{Ratchet, Request, common},
    text::quoted,
};
use serde_json::Value;

pub fn validate(request: Request<'_>, out: &mut Findings) {
    let object = request.object;
    let recorded = request.old.and_then(Mode::recorded);
    let mode_of = |object: &Value| recorded.map_or_else(|| request.config.mode_of(object), Ok);
    // The rules of a mode apply where the object names it or runs in it. Any other is held to
    // Knative's.
    let stated = Mode::annotated(object).or(recorded);
    common::service_name(object, out);
    if let Err(class) = Scaler::of(&object["metadata"]["annotations"]) {
        out.deny(
            FieldPath::annotation(keys::AUTOSCALER_CLASS),
            format!("{} is not {}", quoted(class), Scaler::CHOICES),
        );
    }
    if let Some(old) = request.old {
        update(object, old, out);
    }
    for component in service::components(object) {
        essentials(component, out);
        // Such a service was admitted under other rules than Standard's, and must stay editable.
        if Mode::annotated(object).is_some() || recorded != Some(Mode::Standard) {
            scaling::metrics(component, &object["metadata"]["annotations"], stated, out);
        }
        storage::uris(component, out);
        component.containers().for_each(|(place, container)| {
            common::python_path(container, || component.path_to(place), out)
        });
    }
    predictor(request, out);
    canaries(object, stated, out);
    Ratchet::run(
        request,
        |object, out| runnable(object, mode_of(object).ok(), request, out),
        out,
    );
    match mode_of(object) {
        Ok(mode) => advice::service(request, mode, out),
        Err(obstacle) => out.deny(obstacle.path, obstacle.message),
    }
}

fn update(object: &Value, old: &Value, out: &mut Findings) {
    if let (Some(running), Some(written)) = (
        Mode::recorded(old),
        object.annotation(keys::DEPLOYMENT_MODE),
    ) && Mode::parse(written) != Some(running)
        && (Mode::parse(written).is_some()
            || old.annotation(keys::DEPLOYMENT_MODE) != Some(written))
    {
        let message = format!(
            "cannot change from {running} to {}; set it back, or delete the service and create \
             it anew",
            quoted(written)
        );
        out.deny(FieldPath::annotation(keys::DEPLOYMENT_MODE), message);
    }
    let before = service::predictor(old);
    let after = service::predictor(object);
    if before.spec["name"].text() != after.spec["name"].text()
        && before.storage_uri().unwrap_or_default() == after.storage_uri().unwrap_or_default()
    {
        out.deny(
            after.path().field("name"),
            "changes only together with the model; change storageUri too, or keep the name",
        );
    }
}

/// What holds for every component, a canary's included.
fn essentials(component: Component<'_>, out: &mut Findings) {
    match component.implementations()[..] {
        [] => {
            let choices = match component.role {
                Role::Predictor => "model or containers",
                Role::Transformer => "containers",
                Role::Explainer => "art or containers",
            };
            out.deny(
                component.path(),
                format!("has nothing to run; add {choices}"),
            );
        }
        ["containers"] if component.role == Role::Predictor => {
            if let Some(protocol) = component.spec["containers"][0]
                .env("PROTOCOL")
                .filter(|protocol| !["v1", "v2"].contains(protocol))
            {
                let at = component.path().field("containers").index(0).field("env");
                out.deny(
                    at,
                    format!(
                        "PROTOCOL is {}; a custom predictor speaks v1 or v2",
                        quoted(protocol)
                    ),
                );
            }
        }
        [key] => storage::server(component, key, out),
        ref several => out.deny(
            component.path(),
            format!(
                "has more than one thing to run ({}); keep one",
                several.join(", ")
            ),
        ),
    }
    scaling::replicas(component, out);
    let logger = &component.spec["logger"];
    if logger.is_set() && !["all", "request", "response"].contains(&logger["mode"].text()) {
        out.deny(
            component.path().field("logger").field("mode"),
            "must be all, request or response",
        );
    }
    for key in ["path", "parameters", "key"]
        .into_iter()
        .filter(|key| logger["storage"].is_set() && logger["storage"][key].is_null())
    {
        out.deny(
            component.path().field("logger").field("storage").field(key),
            "is needed to store logs; add it",
        );
    }
}

fn predictor(request: Request<'_>, out: &mut Findings) {
    let predictor = service::predictor(request.object);
    for key in predictor
        .server_keys()
        .filter(|key| predictor.spec[key]["name"].filled().is_some())
    {
        out.deny(
            predictor.path().field(key).field("name"),
            "is set by the runtime; remove it",
        );
    }
    let containers = predictor.spec["containers"].items().iter().enumerate();
    for (index, _) in containers
        .filter(|(_, c)| c["name"] == keys::TRANSFORMER_CONTAINER && c.env("STORAGE_URI").is_some())
    {
        let at = predictor
            .path()
            .field("containers")
            .index(index)
            .field("env");
        out.deny(
            at,
            "a collocated transformer shares the predictor's model; remove STORAGE_URI here",
        );
    }
    storage::confidential(predictor, out);
    if predictor.spec["workerSpec"].is_set() {
        multi_node(predictor, request, out);
    }
}

fn multi_node(predictor: Component<'_>, request: Request<'_>, out: &mut Findings) {
    let workers = &predictor.spec["workerSpec"];
    let model = &predictor.spec["model"];
    let workers_at = predictor.path().field("workerSpec");
    let model_at = predictor.path().field("model");
    let annotations = (
        &request.object["metadata"]["annotations"],
        &FieldPath::new("metadata.annotations"),
    );
    common::parallel_sizes(workers, &workers_at, out);
    for (index, container) in workers["containers"].items().iter().enumerate() {
        common::known_gpus(
            container,
            &workers_at.field("containers").index(index),
            annotations,
            request,
            out,
        );
    }
    if model.is_null() {
        return;
    }
    common::parallel_variables(model, &model_at, out);
    common::known_gpus(model, &model_at, annotations, request, out);
    if !matches!(scheme(model["storageUri"].text()), Some("pvc" | "oci")) {
        out.deny(
            model_at.field("storageUri"),
            "every node needs the same files; use a pvc:// or oci:// URI",
        );
    }
    if annotations.0[keys::AUTOSCALER_CLASS] != "none" {
        out.deny(
            FieldPath::annotation(keys::AUTOSCALER_CLASS),
            "a multi-node predictor cannot be autoscaled; set this to none",
        );
    }
}

fn canaries(object: &Value, mode: Option<Mode>, out: &mut Findings) {
    let entries = object["spec"]["canary"].items();
    if entries.is_empty() {
        return;
    }
    let stable = service::predictor(object);
    let at = FieldPath::new("spec.canary");
    if mode != Some(Mode::Standard) {
        out.deny(
            at.clone(),
            format!(
                "needs Standard mode; set the annotation {}, or use canaryTrafficPercent",
                keys::DEPLOYMENT_MODE
            ),
        );
    }
    if stable.storage_uri().is_none() && stable.spec["model"].is_null() {
        out.deny(
            at.clone(),
            "needs a stable predictor with a model of its own; give it a model or a STORAGE_URI",
        );
    }
    let mut taken = std::collections::HashSet::from([stable.spec["name"].text()]);
    let mut total = 0;
    for (index, (canary, entry)) in service::canaries(object).zip(entries).enumerate() {
        match canary.spec["name"].filled() {
            None => out.deny(
                canary.path().field("name"),
                "is needed to name the canary's Deployment; add it",
            ),
            Some(name) if !taken.insert(name) => out.deny(
                canary.path().field("name"),
                format!(
                    "{} is another predictor's name; choose a new one",
                    quoted(name)
                ),
            ),
            Some(_) => {}
        }
        match entry["trafficPercent"].as_i64().unwrap_or(0) {
            share @ 0..=100 => total += share,
            share => out.deny(
                at.index(index).field("trafficPercent"),
                format!("{share} is no percentage; use 0 to 100"),
            ),
        }
        essentials(canary, out);
        scaling::fixed_size(canary, stable, out);
    }
    if total > 100 {
        out.deny(
            at,
            format!("the shares add up to {total}; keep them to 100 or less"),
        );
    }
}

/// What KServe admits and then cannot run.
fn runnable(object: &Value, mode: Option<Mode>, request: Request<'_>, out: &mut Ratchet) {
    common::runnable_mode(object, mode, request, out);
    let mut derived = Vec::new();
    for component in service::components(object).chain(service::canaries(object)) {
        let owner = || component.workload_name("");
        for (place, container) in component.containers() {
            let identity = || {
                format!(
                    "{} {} {} {}",
                    owner(),
                    place.in_worker,
                    place.index.is_some(),
                    container["name"].text()
                )
            };
            common::limits_cover_requests(
                &container["resources"],
                || component.path_to(place),
                identity,
                out,
            );
        }
        let on_mesh = mode == Some(Mode::ModelMesh)
            && (component.role == Role::Predictor || object["spec"]["transformer"].is_null());
        if on_mesh {
            continue;
        }
        let inherits_model =
            component.canary.is_some() && object["spec"]["predictor"]["model"].is_set();
        if !inherits_model
            && component.implementations() == ["containers"]
            && component.custom_index().is_none()
            && component.spec["containers"].items().len() > 1
        {
            let message = format!(
                "none of these is named {}; give that name to the one that serves the model",
                keys::MODEL_CONTAINER
            );
            out.deny(
                format!("{} unnamed", owner()),
                component.path().field("containers"),
                message,
            );
        }
        let name = component.workload_name(object.name());
        if component.spec["name"]
            .filled()
            .is_some_and(|own| !names::is_service_name(own))
        {
            let message =
                "cannot be part of a Service's name; use lower-case letters, digits and hyphens";
            out.deny(name.clone(), component.path().field("name"), message);
        }
        if component.spec["workerSpec"].is_set() && mode == Some(Mode::Standard) {
            derived.push(common::Derived {
                purpose: "label value",
                name: names::app(&names::worker(&name)),
            });
        }
        derived.extend(common::derived_names(
            name,
            object,
            mode.unwrap_or(Mode::Knative),
            request,
        ));
    }
    common::names_fit(object, &derived, out);
}
