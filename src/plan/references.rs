//! Reads the names by which a child refers to its siblings, such as an autoscaler's target. The
//! child acts on whichever object has that name, even a stranger.

use crate::{
    json::Json,
    object::{
        keys, names,
        view::{HttpRoute, HttpRouteRule, Service},
    },
};
use serde_json::Value;

/// Returns the name of the workload that an autoscaler scales.
pub fn scaled(scaler: &Value) -> Vec<&str> {
    vec![scaler["spec"]["scaleTargetRef"]["name"].text()]
}

/// Returns the name of the workload that a Service selects by the `app` label, if any.
pub fn selected(service: &Value) -> Vec<&str> {
    let app = Service::of(service).spec().selector().get(keys::APP);
    Vec::from_iter(names::workload_of_app(app.text()))
}

/// Returns the names of the Services that an Ingress sends requests to.
pub fn behind_ingress(ingress: &Value) -> Vec<&str> {
    let rules = ingress["spec"]["rules"].items().iter();
    let paths = rules.flat_map(|rule| rule["http"]["paths"].items());
    paths
        .map(|path| path["backend"]["service"]["name"].text())
        .collect()
}

/// Returns the names of the backends that an HTTPRoute sends requests to.
pub fn behind_http_route(route: &Value) -> Vec<&str> {
    let rules = HttpRoute::of(route).spec().rules().iter();
    let backends = rules.flat_map(HttpRouteRule::backend_refs);
    backends.map(|backend| backend.name().text()).collect()
}

/// Returns the names of the Knative Services that a VirtualService sends requests to.
pub fn behind_virtual_service(route: &Value) -> Vec<&str> {
    let rules = route["spec"]["http"].items().iter();
    let hosts = rules.map(|rule| rule["headers"]["request"]["set"]["Host"].text());
    hosts.filter_map(|host| host.split('.').next()).collect()
}
