//! The Kubernetes Events to send when a parent's status changes.

use super::{
    conditions::{State, Verdict},
    rollout::LATEST,
};
use crate::{
    object::{reasons, view::InferenceStatus},
    text::redact_uris,
};
use serde_json::Value;

/// A Kubernetes Event that a change of status deserves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub warning: bool,
    pub reason: String,
    pub message: String,
}

impl Event {
    pub fn warning(reason: &str, message: &str) -> Event {
        Event {
            warning: true,
            reason: reason.to_owned(),
            message: redact_uris(message).into_owned(),
        }
    }
}

/// Returns the failure that a status reports, if any: a false `LatestDeploymentReady`, or else a
/// failed load in `modelStatus`, as when one more pod of a version that already serves fails.
fn failure_in(status: &Value) -> Option<Verdict> {
    let model = InferenceStatus::of(status).model_status();
    let info = model.last_failure_info();
    let of_pod = (model.transition_status() == "BlockedByFailedLoad")
        .then(|| Verdict::no(info.reason().text(), info.message().text()));
    let latest = Verdict::find(status, LATEST).filter(Verdict::is_false);
    latest
        .or(of_pod)
        .filter(|failure| !["", reasons::STOPPED].contains(&failure.reason.as_str()))
}

/// Adds one Warning for a failure that is new in the status, unless `events` already has a Warning.
pub fn add_failure(events: &mut Vec<Event>, stored: &Value, status: &Value) {
    let is_told = failure_in(stored).is_some() || events.iter().any(|event| event.warning);
    if let Some(failure) = failure_in(status)
        && !is_told
    {
        events.push(Event::warning(&failure.reason, &failure.message));
    }
}

/// Returns the events for a change of the `Ready` condition. They follow from the stored status, so
/// a restart repeats none. `hindered` says that the new verdict reports something that usher could
/// not do.
pub fn events(kind: &str, before: &Verdict, after: &Verdict, hindered: bool) -> Vec<Event> {
    let mut events = Vec::new();
    if after.reason == reasons::SERVERLESS_MODE_REJECTED
        && before.reason != reasons::SERVERLESS_MODE_REJECTED
    {
        events.push(Event::warning(
            reasons::SERVERLESS_MODE_REJECTED,
            &after.message,
        ));
    } else if hindered
        && after.reason != reasons::SERVERLESS_MODE_REJECTED
        && before.reason != after.reason
    {
        events.push(Event::warning(reasons::INTERNAL_ERROR, &after.message));
    }
    match (before.is_true(), after.state) {
        (false, State::True) => {
            events.push(Event {
                warning: false,
                reason: format!("{kind}Ready"),
                message: "Ready for requests".into(),
            });
        }
        (true, State::False) => {
            events.push(Event::warning(&format!("{kind}NotReady"), &after.message))
        }
        _ => {}
    }
    events
}
