//! The defaults of an InferenceService.

use crate::{
    go,
    json::Json,
    kinds::cached_model,
    object::{
        FieldPath, Findings, Mode, Obstacle, Rule, container, keys,
        legacy::{LEGACY, modernize},
        service::{self, Component, Role},
        view::{Art, Container, PodSpec, PredictorSpec},
    },
    rules::Request,
};
use serde_json::{Value, json};

pub const LEGACY_FRAMEWORK: Rule = Rule::warning(
    "legacy-framework",
    "A framework key that predates `model` is rewritten as that.",
    (),
);

pub fn service(
    object: &mut Value,
    request: Request<'_>,
    out: &mut Findings,
) -> Result<(), Obstacle> {
    let meshed = Mode::annotated(object) == Some(Mode::ModelMesh);
    mode(object, request)?;
    if !meshed {
        let had_protocol = service::predictor(object)
            .model()
            .protocol_version()
            .is_set();
        model(object, out);
        // The cluster's default has sent this model to ModelMesh, where a defaulted protocol would
        // rule out runtimes.
        if Mode::annotated(object) == Some(Mode::ModelMesh)
            && !had_protocol
            && let Some(model) = object.pointer_mut("/spec/predictor/model")
        {
            model.unset("protocolVersion");
        }
    }
    for role in Role::ALL {
        if let Some(spec) = object
            .get_mut("spec")
            .and_then(|spec| spec.get_mut(role.as_str()))
            .filter(|spec| spec.is_object())
        {
            if !(meshed && role == Role::Predictor) {
                implementation(spec, role, request)?;
            }
            if PodSpec::of(spec)
                .automount_service_account_token()
                .is_missing()
                && !request
                    .config
                    .security
                    .get()?
                    .auto_mount_service_account_token
            {
                spec.set("automountServiceAccountToken", false);
            }
        }
    }
    local_model(object, request)?;
    if let Some(spec) = object.get_mut("spec") {
        fit_schema("spec", spec, Within::Service)
    }
    Ok(())
}

fn mode(object: &mut Value, request: Request<'_>) -> Result<(), Obstacle> {
    let mode = match object.annotation(keys::DEPLOYMENT_MODE) {
        Some(written) => Mode::parse(written),
        None => {
            // A running service keeps its mode when the cluster's default changes.
            let recorded = request.old.and_then(Mode::recorded);
            let default = request.config.deploy.get().map(|deploy| deploy.mode);
            let default = if recorded.is_some() {
                default.unwrap_or_default()
            } else {
                default?
            };
            default.filter(|mode| {
                *mode != Mode::Knative && recorded.is_none_or(|recorded| recorded == *mode)
            })
        }
    };
    if let Some(mode) = mode {
        object
            .at("metadata")
            .at("annotations")
            .set(keys::DEPLOYMENT_MODE, mode.as_str());
    }
    Ok(())
}

fn model(object: &mut Value, out: &mut Findings) {
    let Some(predictor) = object
        .get_mut("spec")
        .and_then(|spec| spec.get_mut("predictor"))
    else {
        return;
    };
    let had_model = PredictorSpec::of(predictor).model().is_set();
    if let Some(key) = modernize(predictor) {
        let effect = if had_model {
            "replaces the model beside it"
        } else {
            "is an older form"
        };
        out.report(
            LEGACY_FRAMEWORK,
            FieldPath::new("spec.predictor").field(key),
            format!("{effect}; write model: {{modelFormat: {{name: {key}}}, ...}} in its place"),
        );
    }
    let Some(format) = PredictorSpec::of(predictor)
        .model()
        .model_format()
        .name()
        .filled()
        .map(str::to_owned)
    else {
        return;
    };
    if ["triton", "vLLM"].contains(&format.as_str()) {
        predictor.at("model").set_default("protocolVersion", "v2");
    }
    object
        .at("metadata")
        .at("annotations")
        .set_default(keys::MODEL_FORMAT, format);
}

/// Gives the container that implements a component its default name and resources. A `model` is
/// skipped, since it takes both from its runtime.
fn implementation(spec: &mut Value, role: Role, request: Request<'_>) -> Result<(), Obstacle> {
    let lone = PodSpec::of(spec).containers().len() == 1;
    let container = match (Component {
        role,
        spec,
        canary: None,
    })
    .implementations()[..]
    {
        ["art"] => {
            let art = spec.at("art");
            if Art::of(art).runtime_version().is_missing() {
                art.set(
                    "runtimeVersion",
                    request
                        .config
                        .explainers
                        .get()?
                        .art
                        .default_image_version
                        .as_str(),
                );
            }
            art.set_default("type", "");
            art
        }
        ["containers"] => &mut spec.list("containers")[0],
        _ => return Ok(()),
    };
    if role != Role::Predictor || lone || Container::of(container).name().filled().is_none() {
        container.set("name", keys::MODEL_CONTAINER);
    }
    let own = Container::of(container).resources().json().clone();
    for (bound, amounts) in request.config.inference_service.get()?.resources.entries() {
        amounts.entries().for_each(|(name, amount)| {
            container
                .at("resources")
                .at(bound)
                .set_default(name, amount.clone())
        });
    }
    if let Some(resources) = container.get_mut("resources") {
        container::yield_to(&own, resources)
    }
    Ok(())
}

fn local_model(object: &mut Value, request: Request<'_>) -> Result<(), Obstacle> {
    if let Some(uri) = service::predictor(object).storage_uri().map(str::to_owned) {
        cached_model::mark(object, &uri, request);
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Service,
    Canary,
}

/// Fills in missing fields and converts values so that they fit the CRD's schema, as KServe's round
/// trip through Go types happens to do. For example, a metric target's `value: 5` becomes `"5"`.
/// The API server checks the schema after the hook's patch.
fn fit_schema(at: &str, value: &mut Value, within: Within) {
    if let Value::Array(items) = value {
        return items
            .iter_mut()
            .for_each(|item| fit_schema(at, item, within));
    }
    let Value::Object(fields) = value else { return };
    for (key, field) in fields.iter_mut() {
        match (at, key.as_str()) {
            ("limits" | "requests", _) if field.is_f64() => go::canonicalize(field),
            ("overhead", _) | ("emptyDir", "sizeLimit") | ("resourceFieldRef", "divisor") => {
                go::canonicalize(field)
            }
            ("target", "value" | "averageValue") if field.is_number() => {
                *field = field.to_string().into()
            }
            (_, "canary") => fit_schema(key, field, Within::Canary),
            _ => fit_schema(key, field, within),
        }
    }
    match at {
        "canary" => value.set_default("trafficPercent", 0),
        "confidential" => value.set_default("enabled", false),
        "external" => {
            if let Some(outer) = value
                .get_mut("authenticationRef")
                .filter(|it| it.is_object())
            {
                outer.at("authenticationRef").set_default("name", "");
            }
        }
        "httpHeaders" => value.set_default("value", ""),
        "httpGet" | "tcpSocket" => value.set_default("port", 0),
        "resourceFieldRef" => value.set_default("divisor", "0"),
        _ => {}
    }
    let in_canary = within == Within::Canary;
    let is_server = at == "model" || LEGACY.iter().any(|legacy| legacy.key == at);
    if ["containers", "initContainers"].contains(&at) || (in_canary && is_server) {
        value.set_default("name", "");
    }
    if in_canary && at == "model" {
        value.set_default("modelFormat", json!({"name": ""}));
    }
}
