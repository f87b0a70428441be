//! The events that a change of status deserves.

use super::conditions::{State, Verdict};
use crate::object::reasons;

/// The event that a change of status deserves.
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
            message: message.to_owned(),
        }
    }
}

/// The events for a move of the `Ready` condition. They follow from the stored status, so a restart
/// repeats none.
/// `hindered` says that the new verdict reports something usher could not do.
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
