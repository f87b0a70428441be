//! Honours `Retry-After`. A pause applies only to one kind's reads or to one kind's writes, so a
//! throttled kind does not delay the other kinds.

use super::jitter;
use crate::object::Kind;
use http::{HeaderMap, header};
use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::Duration,
};
use tokio::time::Instant;

const LONGEST: Duration = Duration::from_secs(300);

/// A class of calls that a `Retry-After` pauses together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lane {
    Reads(Kind),
    Writes(Kind),
    Discovery,
}

/// The time until which the API server has asked each lane to pause.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<Lane, Instant>>);

impl Throttle {
    /// Returns how much of a lane's pause is left, or `None` if the lane is not paused.
    pub fn wait(&self, lane: Lane) -> Option<Duration> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&lane)?
            .checked_duration_since(Instant::now())
    }

    /// Pauses a lane if these response headers have a `Retry-After`, and returns whether they do.
    pub fn note(&self, lane: Lane, headers: &HeaderMap) -> bool {
        let seconds = headers
            .get(header::RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok());
        let Some(pause) = seconds.map(Duration::from_secs) else {
            return false;
        };
        let until =
            Instant::now() + jitter::at_least(pause.clamp(Duration::from_millis(100), LONGEST));
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(lane, until);
        true
    }
}
