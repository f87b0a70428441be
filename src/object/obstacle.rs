//! What keeps an object from being injected or rendered.

use super::{path::FieldPath, reasons};
use crate::{json::size::Excess, text::redact_uris};
use std::fmt;

/// Why an object cannot be injected or rendered as things stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// The reason that the status condition gets, from `object::reasons`.
    pub reason: &'static str,
    pub path: FieldPath,
    pub message: String,
}

impl Obstacle {
    pub fn new(reason: &'static str, path: FieldPath, message: impl Into<String>) -> Obstacle {
        Obstacle {
            reason,
            path,
            message: redact_uris(&message.into()).into_owned(),
        }
    }

    pub fn at(self, path: FieldPath) -> Obstacle {
        Obstacle { path, ..self }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.message)
    }
}

/// Turns an exceeded rendering budget into an obstacle at `spec`.
impl From<Excess> for Obstacle {
    fn from(excess: Excess) -> Obstacle {
        let message = format!(
            "would expand to {excess}, counting every pod, canary, annotation and template; make \
             it smaller, or split it into several objects"
        );
        Obstacle::new(reasons::TOO_LARGE, FieldPath::new("spec"), message)
    }
}
