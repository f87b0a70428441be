//! Makes warning events about fields that usher does not know. usher's hooks gave no warning for
//! objects that were stored while another manager was running.

use crate::{
    cluster::Cluster,
    json::Json,
    kinds::unknown_fields,
    object::{Kind, reasons, view::InferenceStatus},
    plan::Event,
};
use serde_json::Value;

/// Returns warning events about the unknown fields of the parent, and of the runtime that `status`
/// names.
pub fn events(cluster: &Cluster, kind: Kind, parent: &Value, status: &Value) -> Vec<Event> {
    let status = InferenceStatus::of(status);
    let runtimes = [
        (
            Kind::ServingRuntime,
            parent.namespace(),
            status.serving_runtime_name(),
        ),
        (
            Kind::ClusterServingRuntime,
            "",
            status.cluster_serving_runtime_name(),
        ),
    ];
    let of_runtimes = runtimes.into_iter().filter_map(|(kind, namespace, name)| {
        let runtime = cluster.get(kind, namespace, name.filled()?)?;
        event(kind, &runtime.value())
    });
    event(kind, parent).into_iter().chain(of_runtimes).collect()
}

fn event(kind: Kind, object: &Value) -> Option<Event> {
    const MOST: usize = 5;
    let all = unknown_fields(kind, object);
    let paths = Vec::from_iter(all.iter().take(MOST).map(|field| field.path.as_str()));
    let message = format!(
        "This version of usher does not know, and does not act on, these fields of the {kind} \
         {}: {}",
        object.name(),
        paths.join(", ")
    );
    (!all.is_empty()).then(|| Event::warning(reasons::UNKNOWN_FIELD, &message))
}
