//! What a child names among its siblings. It acts on whatever has that name, even a stranger's
//! object.

use super::new_child::ChildId;
use crate::{
    json::Json,
    object::{Kind, keys, names},
};
use serde_json::Value;

pub const ROUTES: [Kind; 3] = [Kind::Ingress, Kind::HttpRoute, Kind::VirtualService];

pub fn is_route(kind: Kind) -> bool {
    ROUTES.contains(&kind)
}

/// The Deployment that it scales or selects, or the Services that it sends requests to.
pub fn targets(kind: Kind, child: &Value) -> Vec<ChildId> {
    let spec = &child["spec"];
    let rules = spec["rules"].items().iter();
    let (target, names): (Kind, Vec<&str>) = match kind {
        Kind::Autoscaler | Kind::ScaledObject => (
            Kind::Deployment,
            vec![spec["scaleTargetRef"]["name"].text()],
        ),
        Kind::Service => (
            Kind::Deployment,
            Vec::from_iter(names::workload_of_app(spec["selector"][keys::APP].text())),
        ),
        Kind::Ingress => {
            let paths = rules.flat_map(|rule| rule["http"]["paths"].items());
            (
                Kind::Service,
                paths
                    .map(|path| path["backend"]["service"]["name"].text())
                    .collect(),
            )
        }
        Kind::HttpRoute => {
            let backends = rules.flat_map(|rule| rule["backendRefs"].items());
            (
                Kind::Service,
                backends.map(|backend| backend["name"].text()).collect(),
            )
        }
        Kind::VirtualService => {
            let hosts = spec["http"]
                .items()
                .iter()
                .map(|rule| rule["headers"]["request"]["set"]["Host"].text());
            (
                Kind::KnativeService,
                hosts.filter_map(|host| host.split('.').next()).collect(),
            )
        }
        _ => return Vec::new(),
    };
    names
        .into_iter()
        .map(|name| (target, name.to_owned()))
        .collect()
}

/// A child is written after its targets, and deleted before them.
pub fn rank(kind: Kind) -> u8 {
    match kind {
        _ if is_route(kind) => 2,
        Kind::Service | Kind::Autoscaler | Kind::ScaledObject => 1,
        _ => 0,
    }
}
