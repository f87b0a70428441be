//! What a Deployment, a Knative Service or an HTTPRoute says of itself.

use super::conditions::{State, Verdict};
use crate::json::Json;
use serde_json::{Value, json};

pub fn not_created(what: &str) -> Verdict {
    Verdict::waiting("NotCreated", &format!("Waiting for {what} to be created"))
}

pub fn deployment(name: &str, live: Option<&Value>) -> Verdict {
    let Some(live) = live else {
        return not_created(&format!("the Deployment {name}"));
    };
    let find =
        |kind, state| Verdict::find(&live["status"], kind).filter(|verdict| verdict.state == state);
    let fault = find("ReplicaFailure", State::True)
        .or(find("Available", State::False))
        .or(find("Progressing", State::False).filter(|stalled| !stalled.message.is_empty()));
    let rolled_out = find("Progressing", State::True)
        .filter(|progress| progress.reason == "NewReplicaSetAvailable");
    match (fault, rolled_out.or(find("Available", State::True))) {
        (Some(fault), _) => Verdict::no(
            &fault.reason,
            &format!("The Deployment {name}: {}", fault.message),
        ),
        (None, Some(ready)) => Verdict::new(State::True, &ready.reason, ""),
        (None, None) => Verdict::waiting(
            "RollingOut",
            &format!("Waiting for the pods of the Deployment {name}"),
        ),
    }
}

/// Whether no pod of an earlier template is left.
pub fn is_rolled_out(live: &Value) -> bool {
    let status = &live["status"];
    status["observedGeneration"] == live["metadata"]["generation"]
        && status["updatedReplicas"] == status["replicas"]
}

/// One of a Knative Service's conditions.
pub fn knative(name: &str, live: Option<&Value>, kind: &str) -> Verdict {
    let Some(live) = live else {
        return not_created(&format!("the Knative Service {name}"));
    };
    match Verdict::find(&live["status"], kind).unwrap_or_default() {
        verdict if verdict.is_true() || !verdict.message.is_empty() => verdict,
        verdict => {
            let reason = if verdict.reason.is_empty() {
                "RollingOut"
            } else {
                &verdict.reason
            };
            Verdict::new(
                verdict.state,
                reason,
                &format!("Waiting for the Knative Service {name}"),
            )
        }
    }
}

/// Moves a component's revisions, traffic and URLs along with its Knative Service's status.
pub fn follow_revisions(component: &mut Value, knative: &Value) {
    let ready = &knative["latestReadyRevisionName"];
    let created = &knative["latestCreatedRevisionName"];
    let serving = || {
        knative["traffic"]
            .items()
            .iter()
            .filter(|target| target["revisionName"] == *ready)
    };
    let share = |target: &Value| target["percent"].as_i64().unwrap_or(0);
    if let Some(latest) = serving().find(|target| target["latestRevision"] == true) {
        let rolled_out = component["latestRolledoutRevision"].clone();
        if rolled_out != *ready && share(latest) == 100 {
            component.unset("previousRolledoutRevision");
            component.set_some("previousRolledoutRevision", rolled_out);
            component.set_some("latestRolledoutRevision", ready.clone());
        } else if rolled_out == *ready
            && ready == created
            && share(latest) < 100
            && serving().map(share).sum::<i64>() == 100
        {
            // A share was set on a revision that is fully out. The rest of the traffic goes back to
            // the one before.
            let previous = component["previousRolledoutRevision"].clone();
            component.set_some("latestRolledoutRevision", previous);
        }
    }
    for (key, value) in [
        ("latestReadyRevision", ready),
        ("latestCreatedRevision", created),
        ("traffic", &knative["traffic"]),
    ] {
        component.unset(key);
        component.set_some(key, value.clone());
    }
    if Verdict::ready(knative).is_true() {
        component.set_some("url", knative["url"].clone());
        component.set_some("address", knative["address"].clone());
    }
}

pub fn http_route(name: &str, live: Option<&Value>) -> Verdict {
    let Some(live) = live else {
        return not_created(&format!("the HTTPRoute {name}"));
    };
    // An entry for a Gateway that the route no longer names may stay for ever.
    let is_named = |entry: &&Value| {
        let gateway = |reference: &Value| {
            json!([
                reference["namespace"].filled().unwrap_or(live.namespace()),
                reference["name"]
            ])
        };
        live["spec"]["parentRefs"]
            .items()
            .iter()
            .any(|named| gateway(named) == gateway(&entry["parentRef"]))
    };
    let parents: Vec<&Value> = live["status"]["parents"]
        .items()
        .iter()
        .filter(is_named)
        .collect();
    let mut conditions = parents
        .iter()
        .flat_map(|parent| parent["conditions"].items())
        .map(Verdict::read);
    let is_accepted = parents
        .iter()
        .any(|parent| Verdict::find(parent, "Accepted").is_some_and(|said| said.is_true()));
    match conditions.find(|verdict| verdict.state == State::False) {
        Some(fault) => Verdict::no(
            &fault.reason,
            &format!("The HTTPRoute {name}: {}", fault.message),
        ),
        None if is_accepted => Verdict::yes(),
        None => Verdict::no(
            "ParentStatusNotAvailable",
            &format!("Waiting for the Gateway to accept the HTTPRoute {name}"),
        ),
    }
}
