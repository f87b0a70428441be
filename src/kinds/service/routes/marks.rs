//! Finds the labels and annotations of a service, its components and its runtime that ask for
//! protection, such as authentication, which no route would give.

use crate::{
    config::Config,
    object::{
        Mode, Obstacle, is_private,
        service::{self, Component},
        view::{Node, Object},
    },
    workload::{
        Workload, exposure,
        protection::{self, Bearer, Way},
    },
};
use serde_json::Value;

#[derive(Default)]
pub struct IgnoredMarks {
    /// The obstacles for the labels and annotations that are written in the service itself.
    pub own: Vec<Obstacle>,
    pub of_runtime: Vec<Obstacle>,
}

/// Returns an obstacle for each label or annotation that asks for protection which the service's
/// routes would not give. `pods_of` returns a component's rendered workload, which includes the
/// labels and annotations from its runtime.
pub fn ignored<'a>(
    service: &'a Value,
    mode: Mode,
    pods_of: impl Fn(Component<'a>) -> Option<&'a Workload>,
    config: &Config,
) -> IgnoredMarks {
    let mut found = IgnoredMarks::default();
    let Some(way) = exposure::way_in(service, mode, config) else {
        return found;
    };
    // The mesh itself is reached only from inside the cluster.
    let is_routed =
        |part: &Component<'_>| mode != Mode::ModelMesh || part.role != service::Role::Predictor;
    let parts = service::components(service).chain(service::canaries(service));
    let parts = Vec::from_iter(parts.filter(is_routed));
    let entry = service::entry(service);
    let is_hidden =
        |part: &Component<'_>| way == Way::Knative && is_private(part.view().labels().json());
    if !is_routed(&entry) || parts.iter().all(is_hidden) {
        return found;
    }
    let object = Object::of(service);
    let on_object = protection::ignored(object.labels(), object.annotations(), Bearer::Object, way);
    found.own.extend(on_object.map(|it| it.within(service)));
    for part in parts {
        let bearer = match part.canary {
            Some(_) => Bearer::Part,
            None if part.role == entry.role => Bearer::Entry,
            None => Bearer::OtherComponent,
        };
        let spec = part.view();
        let on_part = protection::ignored(spec.labels(), spec.annotations(), bearer, way);
        found.own.extend(on_part.map(|it| it.within(service)));

        if part.canary.is_some() {
            continue;
        }
        let Some(pods) = pods_of(part) else {
            continue;
        };
        let written = [
            object.labels(),
            object.annotations(),
            spec.labels(),
            spec.annotations(),
        ];
        // Only the pods get a runtime's annotations, so no route reads them.
        let bearer = if way == Way::Knative {
            bearer
        } else {
            Bearer::Part
        };
        let on_pods = protection::ignored(
            Node::of(&pods.labels).view(),
            pods.annotations(),
            bearer,
            way,
        );
        let added = on_pods.filter(|it| written.iter().all(|marks| marks.get(it.key).is_missing()));
        found
            .of_runtime
            .extend(added.map(|it| it.through(part.path().field("model").field("runtime"))));
    }
    found
}
