//! The PodDisruptionBudget of a component. The predictor's budget also covers its canaries and
//! workers.

use crate::{
    json::{Json, only},
    object::{
        Kind, Obstacle, keys,
        options::{MAX_UNAVAILABLE, Options},
        service::{Component, Role},
        view::Node,
    },
    plan::child,
    workload::Workload,
};
use serde_json::{Value, json};

/// Returns the labels that all the pods of a component have, whatever their Deployment.
pub fn selector(service: &str, role: Role) -> Value {
    json!({keys::SERVICE: service, keys::COMPONENT: role.as_str()})
}

pub fn child_for(
    service: &Value,
    component: Component<'_>,
    pods: &Workload,
) -> Result<Option<Value>, Obstacle> {
    // No released CRD keeps this field yet, but KServe has a proposal for it.
    let field: Node<'_> = component.view().field("podDisruptionBudget");
    let limits = [
        "maxUnavailable",
        "minAvailable",
        "unhealthyPodEvictionPolicy",
    ];
    let mut spec = match Options::of_component(service, component).get(&MAX_UNAVAILABLE)? {
        _ if field.is_set() => only(field.json(), &limits),
        // A pod that keeps failing serves nobody, and must not keep its node from being drained.
        Some(allowance) => json!({
            "maxUnavailable": Value::from(allowance),
            "unhealthyPodEvictionPolicy": "AlwaysAllow",
        }),
        None => return Ok(None),
    };
    let selector = selector(service.name(), component.role);
    spec.at("selector").set("matchLabels", selector);
    let kind = Kind::DisruptionBudget;
    let mut budget = child(kind, &pods.name, service, &pods.labels, &Value::Null);
    budget.set("spec", spec);
    Ok(Some(budget))
}
