//! Finds the URL to call for each graph step that names an InferenceService.

use super::view::GraphStep;
use crate::{
    json::{
        Json,
        size::{Budget, Size},
    },
    object::{
        FieldPath, Kind, Obstacle, names, reasons,
        service::{self, Role},
        view::{Container, InferenceService},
    },
    plan::Context,
    text::quoted,
};
use serde_json::Value;
use std::collections::{HashMap, hash_map::Entry};

/// Gives each step that names a service its `serviceUrl`.
pub fn resolve_all(spec: &mut Value, namespace: &str, cx: Context<'_>) -> Result<(), Obstacle> {
    let mut budget = Budget::new(Size::RENDERED);
    // Each service is read once, however many steps name it.
    let mut urls = HashMap::new();
    for (node, router) in spec
        .get_mut("nodes")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
    {
        for (index, step) in router.each("steps").iter_mut().enumerate() {
            let written = GraphStep::of(step);
            if let Some(name) = written.service_name().filled()
                && written.service_url().is_missing()
            {
                let at = || {
                    FieldPath::new("spec.nodes")
                        .field(node)
                        .field("steps")
                        .index(index)
                        .field("serviceName")
                };
                let url: &String = match urls.entry(name.to_owned()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(
                        endpoint(name, namespace, cx).map_err(|obstacle| obstacle.at(at()))?,
                    ),
                };
                budget.spend(Size::text(url.len()))?;
                step.set("serviceUrl", url.as_str());
            }
        }
    }
    Ok(())
}

fn endpoint(name: &str, namespace: &str, cx: Context<'_>) -> Result<String, Obstacle> {
    let unusable = |reason, why: &str| {
        Obstacle::new(
            reason,
            FieldPath::default(),
            format!("the InferenceService {} {why}", quoted(name)),
        )
    };
    let found = cx.facts.object(Kind::InferenceService, namespace, name);
    let service = found
        .certain()?
        .ok_or_else(|| unusable(reasons::SERVICE_NOT_FOUND, "does not exist; create it"))?;
    let address = InferenceService::of(service)
        .status()
        .address()
        .url()
        .filled()
        .ok_or_else(|| {
            unusable(
                reasons::SERVICE_NOT_READY,
                "has no address yet; see its status",
            )
        })?;
    let entry = service::entry(service);
    let mut protocol = entry.protocol();
    if entry.role == Role::Predictor {
        if entry.is_multi_model() {
            return Ok(address.to_owned());
        }
        if let Some(runtime) = entry.view().model().runtime().get() {
            let runtime = cx.facts.catalog().runtime(namespace, runtime);
            let spoken = runtime
                .ok_or_else(|| {
                    unusable(
                        reasons::SERVICE_NOT_READY,
                        "names a runtime that is missing; see its status",
                    )
                })?
                .protocols();
            let over_http = spoken
                .iter()
                .map(Json::text)
                .find(|protocol| ["v1", "v2"].contains(protocol));
            protocol = over_http
                .or(spoken.is_empty().then_some(protocol))
                .ok_or_else(|| {
                    unusable(
                        reasons::SERVICE_NOT_READY,
                        "has a runtime that speaks neither v1 nor v2, which the router needs; \
                         use another",
                    )
                })?;
        }
    }
    Ok(format!(
        "{address}{}",
        names::predict_path(model_name(service), protocol)
    ))
}

/// Returns the model name that callers of the service must put in the request path.
fn model_name(service: &Value) -> &str {
    let spec = InferenceService::of(service).spec();
    let model: Container<'_> = spec.predictor().model().view();
    let server = model
        .if_set()
        .unwrap_or(spec.predictor().containers().first());
    flagged_name(spec.transformer().containers().first())
        .or(model.variable("MLSERVER_MODEL_NAME"))
        .or(flagged_name(server))
        .unwrap_or(service.name())
}

fn flagged_name(container: Container<'_>) -> Option<&str> {
    let args = container.args().json().items();
    let flags = args
        .iter()
        .map(Json::text)
        .enumerate()
        .rev()
        .filter(|(_, arg)| arg.starts_with("--model_name"));
    let mut values = flags.filter_map(|(index, flag)| {
        let next = args
            .get(index + 1)
            .map(Json::text)
            .filter(|next| !next.starts_with("--"));
        next.or(flag.split_once('=').map(|(_, value)| value))
    });
    values.next().filter(|name| !name.is_empty())
}
