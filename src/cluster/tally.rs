//! The labels under which a service is counted in the metrics.

use crate::{object::Mode, plan::standing::Standing, telemetry::metrics::Named};
use serde_json::Value;

const LONGEST_REASON: usize = 64;

/// The mode, readiness and reason under which an InferenceService is counted in the metrics.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tally {
    mode: &'static str,
    is_ready: bool,
    reason: Box<str>,
}

impl Tally {
    pub fn of(service: &Value) -> Tally {
        let standing = Standing::of(service);
        let reason = standing.headline().reason.as_str();
        // Some reasons are passed on from other controllers, and may hold any text.
        let is_word =
            reason.len() <= LONGEST_REASON && reason.bytes().all(|it| it.is_ascii_alphanumeric());
        let mode = Mode::recorded(service).or(Mode::annotated(service));
        Tally {
            mode: mode.map_or("", Mode::as_str),
            is_ready: standing.ready.is_true(),
            reason: if is_word { reason } else { "Other" }.into(),
        }
    }

    pub fn labels(&self, namespace: &str) -> Named {
        vec![
            ("namespace", namespace.to_owned()),
            ("mode", self.mode.to_owned()),
            ("ready", self.is_ready.to_string()),
            ("reason", self.reason.to_string()),
        ]
    }
}
