//! What to do about a job once it has run.

use crate::cluster::jitter;
use std::time::Duration;

/// What to do about a job next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// Do nothing until something changes.
    Rest,
    After(Duration),
    /// Try again, with a delay that grows after each failure.
    Retry,
}

impl Next {
    /// Returns the delay for a job that waits for a stale cache. The job is also woken once the
    /// cache is current, but only if its object still exists.
    pub(super) fn once_current() -> Next {
        Next::After(jitter::up_to(Duration::from_secs(30)))
    }

    /// Combines two outcomes: a retry wins over a delay, and the shortest delay wins over rest.
    pub(super) fn or_sooner(self, other: Next) -> Next {
        match (self, other) {
            (Next::After(one), Next::After(another)) => Next::After(one.min(another)),
            (Next::Rest, next) | (Next::After(_), next @ Next::Retry) | (next, _) => next,
        }
    }
}
