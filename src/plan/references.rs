//! What a child names among its siblings. It acts on whatever has that name, even a stranger's
//! object.

use crate::{
    json::Json,
    object::{keys, names},
};
use serde_json::Value;

pub fn scaled(scaler: &Value) -> Vec<&str> {
    vec![scaler["spec"]["scaleTargetRef"]["name"].text()]
}

pub fn selected(service: &Value) -> Vec<&str> {
    Vec::from_iter(names::workload_of_app(
        service["spec"]["selector"][keys::APP].text(),
    ))
}

pub fn behind_ingress(ingress: &Value) -> Vec<&str> {
    let rules = ingress["spec"]["rules"].items().iter();
    let paths = rules.flat_map(|rule| rule["http"]["paths"].items());
    paths
        .map(|path| path["backend"]["service"]["name"].text())
        .collect()
}

pub fn behind_http_route(route: &Value) -> Vec<&str> {
    let rules = route["spec"]["rules"].items().iter();
    let backends = rules.flat_map(|rule| rule["backendRefs"].items());
    backends.map(|backend| backend["name"].text()).collect()
}

pub fn behind_virtual_service(route: &Value) -> Vec<&str> {
    let rules = route["spec"]["http"].items().iter();
    let hosts = rules.map(|rule| rule["headers"]["request"]["set"]["Host"].text());
    hosts.filter_map(|host| host.split('.').next()).collect()
}
