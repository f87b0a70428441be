//! `CacheState`, which says whether a cache can be read, and whether an object that the cache lacks
//! is known not to exist.

use crate::{facts::Fact, object::Kind};
use std::sync::Arc;

/// How far a cache can be believed about the objects that it holds and lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CacheState {
    /// The cache has every object, so an object that it lacks is known not to exist.
    Current,
    /// The cache has been listed and can be read, but it may have missed changes since.
    Stale,
    /// The cache has not been listed yet.
    Loading,
    /// The cache has not been listed, and the last attempt failed for this reason.
    Failing(Arc<str>),
    /// usher's role lacks the rule that the text names.
    Forbidden(Arc<str>),
    /// The cluster does not serve the kind, so no such object exists.
    NotServed,
    /// This install keeps no cache of the kind in that namespace.
    NotWatched,
}

impl CacheState {
    /// Returns the state of several caches that together hold one kind.
    pub(super) fn of_all(states: impl Iterator<Item = CacheState>) -> CacheState {
        // Stale comes first, since it is the state that stops a reconcile from deleting.
        let rank = |state: &CacheState| match state {
            CacheState::Stale => 0,
            CacheState::Current => 2,
            _ => 1,
        };
        states.min_by_key(rank).unwrap_or(CacheState::NotWatched)
    }

    /// Whether the cache can be read.
    pub fn is_listed(&self) -> bool {
        matches!(self, CacheState::Current | CacheState::Stale)
    }

    /// Whether an object that the cache lacks is known not to exist.
    pub fn proves_absence(&self) -> bool {
        matches!(self, CacheState::Current | CacheState::NotServed)
    }

    /// Returns what the core is told when it asks for objects of a cache in this state.
    pub fn as_fact(&self, kind: Kind) -> Fact<()> {
        match self {
            CacheState::Current | CacheState::Stale => Fact::Is(()),
            CacheState::NotServed | CacheState::NotWatched => Fact::Absent,
            CacheState::Forbidden(why) => Fact::Forbidden(why.clone()),
            CacheState::Failing(why) => Fact::Unknown(why.clone()),
            CacheState::Loading => Fact::Unknown(
                format!("usher has not read {} yet; try again", kind.resource()).into(),
            ),
        }
    }
}
