//! Conditions in Knative's form, which KServe's kinds use.

use crate::{
    json::Json,
    object::{
        Obstacle, reasons,
        view::{Condition, Object, Status},
    },
    text::redact_uris,
};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const LONGEST_MESSAGE: usize = 2000;

/// The conditions that `Ready` is made of. Any other is marked as informational.
const ESSENTIAL: &[&str] = &[
    "ConfigurationsReady",
    "InferenceServiceReady",
    "IngressReady",
    "IsMMSPredictor",
    "MemoryResourceAvailable",
    "PredictorReady",
    "Ready",
    "RouterReady",
    "WorkloadsReady",
];

/// The status of a condition, ordered from worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    False,
    #[default]
    Unknown,
    True,
}

/// What a condition says: its state, reason and message, without its type and time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub state: State,
    pub reason: String,
    pub message: String,
}

impl Verdict {
    /// Makes a verdict. The message may quote other programs, so it is cut short and its URIs are
    /// redacted.
    pub fn new(state: State, reason: &str, message: &str) -> Verdict {
        Verdict {
            state,
            reason: reason.to_owned(),
            message: redact_uris(message).chars().take(LONGEST_MESSAGE).collect(),
        }
    }

    pub fn yes() -> Verdict {
        Verdict::new(State::True, "", "")
    }

    pub fn no(reason: &str, message: &str) -> Verdict {
        Verdict::new(State::False, reason, message)
    }

    pub fn waiting(reason: &str, message: &str) -> Verdict {
        Verdict::new(State::Unknown, reason, message)
    }

    /// Returns the false verdict of an object that the stop annotation has stopped.
    pub fn stopped() -> Verdict {
        Verdict::no(
            reasons::STOPPED,
            "Stopped by the annotation serving.kserve.io/stop; remove it to resume",
        )
    }

    /// Returns the verdict of the condition of type `kind` in a status, if it has one.
    pub fn find(status: &Value, kind: &str) -> Option<Verdict> {
        Some(Verdict::read(Status::of(status).condition(kind)?.json()))
    }

    /// Returns the verdict that one condition states.
    pub fn read(condition: &Value) -> Verdict {
        let condition = Condition::of(condition);
        let state = match condition.status().text() {
            "True" => State::True,
            "False" => State::False,
            _ => State::Unknown,
        };
        Verdict::new(state, condition.reason().text(), condition.message().text())
    }

    /// Returns the verdict of a status's `Ready` condition, which is unknown if there is none.
    pub fn ready(status: &Value) -> Verdict {
        Verdict::find(status, "Ready").unwrap_or_default()
    }

    /// Returns the verdict of an object's `Ready` condition, which is unknown if there is none.
    pub(crate) fn of(object: &Value) -> Verdict {
        Verdict::ready(Object::of(object).status().json())
    }

    pub fn is_true(&self) -> bool {
        self.state == State::True
    }

    pub(crate) fn is_false(&self) -> bool {
        self.state == State::False
    }

    /// Returns a verdict with this one's reason and message, in another state.
    pub(crate) fn with_state(&self, state: State) -> Verdict {
        Verdict {
            state,
            ..self.clone()
        }
    }

    /// Returns the first verdict that has the worst state, or a true one if there are none.
    pub fn worst(verdicts: impl IntoIterator<Item = Verdict>) -> Verdict {
        verdicts
            .into_iter()
            .min_by_key(|verdict| verdict.state)
            .unwrap_or_else(Verdict::yes)
    }
}

impl From<&Obstacle> for Verdict {
    fn from(obstacle: &Obstacle) -> Verdict {
        Verdict::no(obstacle.reason, &obstacle.to_string())
    }
}

/// The conditions of one status, by type.
#[derive(Debug, Default)]
pub struct Conditions(BTreeMap<String, Verdict>);

impl Conditions {
    /// Reads the conditions that a status already has.
    pub(crate) fn stored(status: &Value) -> Conditions {
        let all = Status::of(status).conditions().iter();
        let read = |one: Condition<'_>| (one.r#type().text().to_owned(), Verdict::read(one.json()));
        Conditions(all.map(read).collect())
    }
    pub fn set(&mut self, kind: &str, verdict: Verdict) {
        self.0.insert(kind.to_owned(), verdict);
    }

    pub(crate) fn unset(&mut self, kind: &str) {
        self.0.remove(kind);
    }

    pub(crate) fn find(&self, kind: &str) -> Option<Verdict> {
        self.0.get(kind).cloned()
    }

    /// Returns the verdict of the condition of type `kind`, which is unknown if there is none.
    pub fn get(&self, kind: &str) -> Verdict {
        self.0.get(kind).cloned().unwrap_or_default()
    }

    /// Replaces the status's conditions. A condition whose state is unchanged keeps its
    /// `lastTransitionTime`.
    pub fn write(&self, status: &mut Value, now: &str) {
        let written = self.0.iter().map(|(kind, verdict)| {
            let state = format!("{:?}", verdict.state);
            let before = Status::of(status)
                .conditions()
                .iter()
                .find(|old| old.r#type() == kind && old.status() == &state);
            let since = before
                .and_then(|old| old.last_transition_time().filled())
                .unwrap_or(now);
            let mut condition = json!({"type": kind, "status": state, "lastTransitionTime": since});
            for (key, text) in [("reason", &verdict.reason), ("message", &verdict.message)] {
                condition.set_some(key, Some(text.as_str()).filter(|text| !text.is_empty()));
            }
            condition.set_some(
                "severity",
                (!ESSENTIAL.contains(&kind.as_str())).then_some("Info"),
            );
            condition
        });
        let written: Value = written.collect();
        status.set("conditions", written);
    }
}
