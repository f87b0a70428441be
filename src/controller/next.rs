//! What to do about a job once it has run.

use crate::cluster::jitter;
use std::time::Duration;

/// What to do about a job next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// Nothing, until something changes.
    Rest,
    After(Duration),
    /// Try again, later each time.
    Retry,
}

impl Next {
    /// For a job that waits for a cache. It is woken when that is current, but only if its object
    /// still exists.
    pub(super) fn once_current() -> Next {
        Next::After(jitter::up_to(Duration::from_secs(30)))
    }

    pub(super) fn or_sooner(self, other: Next) -> Next {
        match (self, other) {
            (Next::After(one), Next::After(another)) => Next::After(one.min(another)),
            (Next::Rest, next) | (Next::After(_), next @ Next::Retry) | (next, _) => next,
        }
    }
}
