//! The templates that are not worth holding.

use crate::{
    json::Json,
    object::{
        Kind, keys, reasons,
        view::{Deployment, Object, Service},
    },
    plan::{observed::Observed, readiness, rollout::Rollout, wanted::Plan},
};
use serde_json::Value;

/// Whether the pods of a live workload fail, or would get no requests. usher's template can then
/// only do better.
pub fn is_broken(
    kind: Kind,
    live: &Value,
    wanted: &Value,
    plan: &Plan,
    observed: &Observed,
) -> bool {
    has_failed(kind, live, observed) || is_cut_off(live, wanted, plan)
}

/// Whether a workload's newest template has failed. One pod's trouble does not count while others
/// of the same template serve, and a node's trouble never does.
fn has_failed(kind: Kind, live: &Value, observed: &Observed) -> bool {
    let name = live.name();
    let (serves, rollout) = if kind == Kind::KnativeService {
        let revision = readiness::knative(name, Some(live), "ConfigurationsReady");
        (
            revision.is_true(),
            Rollout::of_knative_service(name, observed),
        )
    } else {
        let deployment = Deployment::of(live);
        let serves = deployment.available() > 0 && !deployment.has_earlier_pods();
        (serves, Rollout::of_deployment(name, observed))
    };
    let is_of_node = [reasons::UNSCHEDULABLE, reasons::EVICTED].contains(&&*rollout.verdict.reason);
    !serves && rollout.verdict.is_false() && !is_of_node
}

/// Whether a wanted Service selects the wanted template's pods but not the live one's. Services are
/// not held, so one may select a label that the live template lacks.
fn is_cut_off(live: &Value, wanted: &Value, plan: &Plan) -> bool {
    let selects = |service: &Value, workload: &Value| {
        let labels = Deployment::of(workload).spec().template().labels();
        let mut terms = Service::of(service).spec().selector().iter();
        terms.all(|(key, value)| labels.get(key).matches(value))
    };
    let mut services = plan.children.iter().filter(|it| it.0 == Kind::Service);
    services.any(|(_, service)| selects(service, wanted) && !selects(service, live))
}

/// Whether a live template plainly predates an edit that no manager has acted on: its owner's UID
/// or its model's URI differs from the wanted one. Every release puts that URI in the same
/// annotation.
pub fn is_outdated(live: &Value, wanted: &Value) -> bool {
    let owner = |child| Object::of(child).controller().map(|it| it.uid().text());
    let model = |child| {
        let template = Deployment::of(child).spec().template();
        template.annotations().get(keys::SOURCE_URI).get()
    };
    let models = model(live).zip(model(wanted));
    owner(live) != owner(wanted) || models.is_some_and(|(old, new)| old != new)
}
