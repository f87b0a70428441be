//! Dynamic resource allocation (DRA): a service's annotations can request devices, such as GPUs,
//! for each of its model servers.

use super::{layer::SERVER_PODS, names, view::Llm};
use crate::{
    json::Json,
    object::{Kind, view::Container},
    plan::child,
};
use serde_json::{Value, json};

const CLAIM: &str = "managed-device";

fn setting<'a>(service: Llm<'a>, key: &'static str) -> Option<&'a str> {
    service.annotations().get(key).get().map(str::trim)
}

pub fn class(service: Llm<'_>) -> Option<&str> {
    setting(service, names::DEVICE_CLASS)
}

pub fn container(service: Llm<'_>) -> Option<&str> {
    setting(service, names::DEVICE_CONTAINER)
}

/// Returns how many devices each server claims, 1 by default, or `None` if the annotation is not a
/// positive whole number.
pub fn count(service: Llm<'_>) -> Option<i64> {
    match setting(service, names::DEVICE_COUNT) {
        None | Some("") => Some(1),
        Some(text) => text.parse().ok().filter(|count| *count > 0),
    }
}

/// Returns the CEL expressions that select devices. The annotation has one on each line.
pub fn selectors(service: Llm<'_>) -> impl Iterator<Item = &str> {
    let text = setting(service, names::DEVICE_SELECTORS).unwrap_or_default();
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn template_name(service: Llm<'_>) -> String {
    names::child(service.name(), "-managed-dra")
}

/// Adds a DRA resource claim to each model server's pod in a merged spec, if the service's
/// annotations name a device class.
pub fn claim_in(spec: &mut Value, service: Llm<'_>) {
    let wanted = container(service).filter(|name| !name.is_empty());
    if class(service).is_none() {
        return;
    }
    for place in SERVER_PODS {
        let Some(pod) = spec.pointer_mut(place) else {
            continue;
        };
        let claim = json!({"name": CLAIM, "resourceClaimTemplateName": template_name(service)});
        pod.add_named("resourceClaims", claim);
        let is_wanted = |one: &&mut Value| wanted.is_none_or(|it| Container::of(one).name() == it);
        if let Some(container) = pod.each("containers").iter_mut().find(is_wanted) {
            let resources = container.at("resources");
            resources.add_named("claims", json!({"name": CLAIM}));
        }
    }
}

pub fn claim_template(service: Llm<'_>) -> Option<(Kind, Value)> {
    let mut devices = json!({"deviceClassName": class(service)?});
    devices.set_some("count", count(service).filter(|count| *count > 1));
    for expression in selectors(service) {
        let selector = json!({"cel": {"expression": expression}});
        devices.list("selectors").push(selector);
    }
    let kind = Kind::DeviceClaimTemplate;
    let none = &Value::Null;
    let mut template = child(kind, &template_name(service), service.json(), none, none);
    let requests = json!([{"name": "device", "exactly": devices}]);
    template.set("spec", json!({"spec": {"devices": {"requests": requests}}}));
    Some((kind, template))
}
