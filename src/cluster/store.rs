//! The cache of one watch: the objects of one kind, in one namespace or all, that match one
//! selector.

use super::{
    cache_state::CacheState,
    entry::{Entry, Key},
};
use crate::{config::features::Features, kinds::Link, object::Kind};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
};

/// How the last call of a store's watch went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum WatchHealth {
    /// The API server has not answered yet.
    #[default]
    Pending,
    Synced,
    NotServed,
    Forbidden(Arc<str>),
    Failing(Arc<str>),
}

/// Whether the contents of a store may be acted on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Trust {
    /// The store may have missed changes.
    #[default]
    Stale,
    /// The store may have missed changes, and a list that will bring it up to date is under way.
    Checking,
    Current,
}

/// A cached object before and after a change. At least one of the two is present.
pub struct Change {
    pub old: Option<Arc<Entry>>,
    pub new: Option<Arc<Entry>>,
}

impl Change {
    /// Whether the change is a user's edit, and not a creation, a deletion or only a new status.
    pub fn is_edit(&self) -> bool {
        let versions = self.old.as_ref().zip(self.new.as_ref());
        versions.is_some_and(|(old, new)| old.intent != new.intent)
    }

    /// Returns the old entry and then the new entry, where they exist.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.old.iter().chain(&self.new).map(|entry| &**entry)
    }
}

#[derive(Default)]
struct State {
    objects: BTreeMap<Key, Arc<Entry>>,
    index: BTreeSet<(Link, Key)>,
    /// The version that the watch has reached.
    seen: u64,
    /// The highest `resourceVersion` seen in a list, a watch or the answer to a call.
    highest: u64,
    trust: Trust,
    health: WatchHealth,
    /// Whether the store has been listed whole. If so it can be read, though stale, while the watch
    /// is down.
    listed: bool,
}

impl State {
    fn set(&mut self, key: &Key, new: Option<Arc<Entry>>) -> Option<Change> {
        let old = match &new {
            Some(entry) => self.objects.insert(key.clone(), entry.clone()),
            None => self.objects.remove(key),
        };
        for link in old.iter().flat_map(|old| &old.links) {
            self.index.remove(&(link.clone(), key.clone()));
        }
        self.index.extend(
            new.iter()
                .flat_map(|new| &new.links)
                .map(|link| (link.clone(), key.clone())),
        );
        match (&old, &new) {
            (Some(old), Some(new)) if old.is_same(new) => None,
            (None, None) => None,
            _ => Some(Change { old, new }),
        }
    }

    fn holds_newer(&self, key: &Key, version: u64) -> bool {
        self.objects
            .get(key)
            .is_some_and(|held| held.version > version)
    }
}

/// The cache of one watch: the objects of one kind, in one namespace or all, that match one
/// selector.
pub struct Store {
    pub kind: Kind,
    /// The enabled features. The store keeps the children of these features' parents, and drops
    /// strangers.
    pub features: Features,
    /// The watched namespace, or empty for all namespaces.
    pub namespace: String,
    /// Labels that an object must have, or with `!` must lack.
    pub selector: Vec<String>,
    state: RwLock<State>,
}

impl Store {
    pub fn new(kind: Kind, features: Features, namespace: &str, selector: Vec<String>) -> Store {
        Store {
            kind,
            features,
            namespace: namespace.to_owned(),
            selector,
            state: RwLock::default(),
        }
    }

    fn read(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether this store's watch includes a namespace.
    pub fn covers(&self, namespace: &str) -> bool {
        self.namespace.is_empty() || self.namespace == namespace
    }

    pub(super) fn health(&self) -> WatchHealth {
        self.read().health.clone()
    }

    pub fn state(&self) -> CacheState {
        let state = self.read();
        match &state.health {
            _ if state.listed && state.trust == Trust::Current => CacheState::Current,
            _ if state.listed => CacheState::Stale,
            WatchHealth::Pending | WatchHealth::Synced => CacheState::Loading,
            WatchHealth::NotServed => CacheState::NotServed,
            WatchHealth::Forbidden(why) => CacheState::Forbidden(why.clone()),
            WatchHealth::Failing(why) => CacheState::Failing(why.clone()),
        }
    }

    /// Sets the health of the watch, and returns whether it changed.
    pub(super) fn set_health(&self, health: WatchHealth) -> bool {
        let changed = self.read().health != health;
        self.write().health = health;
        changed
    }

    pub(super) fn trust(&self) -> Trust {
        self.read().trust
    }

    /// Sets how far the store is trusted, and returns whether that changed.
    pub(super) fn set_trust(&self, trust: Trust) -> bool {
        std::mem::replace(&mut self.write().trust, trust) != trust
    }

    /// Returns the highest `resourceVersion` seen in a list, a watch or the answer to a call.
    pub fn highest_version(&self) -> u64 {
        self.read().highest
    }

    pub fn get(&self, key: &Key) -> Option<Arc<Entry>> {
        self.read().objects.get(key).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Entry>> {
        self.read().objects.values().cloned().collect()
    }

    /// Returns up to `most` objects with this link, in one namespace or with `""` in all.
    pub fn linked(&self, link: &Link, namespace: &str, most: usize) -> Vec<Arc<Entry>> {
        let state = self.read();
        let from = state
            .index
            .range((link.clone(), (namespace.into(), "".into()))..);
        let keys = from.take_while(|(found, key)| {
            found == link && (namespace.is_empty() || &*key.0 == namespace)
        });
        keys.take(most)
            .filter_map(|(_, key)| state.objects.get(key).cloned())
            .collect()
    }

    /// Whether the store already has this version of an object or a later one, as it does when the
    /// watch reports usher's own write.
    pub fn holds(&self, key: &Key, version: u64) -> bool {
        version != 0
            && self
                .read()
                .objects
                .get(key)
                .is_some_and(|held| held.version >= version)
    }

    /// Records the `resourceVersion` that the watch has reached.
    pub fn advance(&self, version: u64) {
        let mut state = self.write();
        state.seen = version;
        state.highest = state.highest.max(version);
    }

    /// Applies a watch event, unless the store has a newer version of the object. With no `entry`,
    /// the object is removed.
    pub fn observe(&self, key: &Key, version: u64, entry: Option<Entry>) -> Option<Change> {
        let mut state = self.write();
        if state.holds_newer(key, version) {
            None
        } else {
            state.set(key, entry.map(Arc::new))
        }
    }

    /// Stores an object that a call returned, so that the next reconcile sees usher's own write.
    /// Does nothing once the watch has reached this version, since it may have reported the
    /// object's deletion.
    pub fn record(&self, entry: Entry) -> Option<Change> {
        let mut state = self.write();
        let key = entry.key.clone();
        state.highest = state.highest.max(entry.version);
        if entry.version <= state.seen || state.holds_newer(&key, entry.version) {
            None
        } else {
            state.set(&key, Some(Arc::new(entry)))
        }
    }

    /// Replaces the contents with a fresh list, but keeps the objects that were written after the
    /// list was made. `known` is the store's highest version from before the list began.
    pub fn replace(
        &self,
        listed: BTreeMap<Key, Arc<Entry>>,
        version: u64,
        known: u64,
    ) -> Vec<Change> {
        let mut state = self.write();
        let gone: Vec<_> = state
            .objects
            .keys()
            .filter(|key| !listed.contains_key(*key))
            .map(|key| (key.clone(), None))
            .collect();
        // A list that is older than `known` means that the cluster was restored from a backup.
        let restored = version < known;
        state.highest = if restored {
            version
        } else {
            state.highest.max(version)
        };
        let mut changes = Vec::new();
        for (key, entry) in gone
            .into_iter()
            .chain(listed.into_iter().map(|(key, entry)| (key, Some(entry))))
        {
            if restored || !state.holds_newer(&key, version) {
                changes.extend(state.set(&key, entry));
            }
        }
        state.seen = version;
        state.listed = true;
        changes
    }

    pub fn clear(&self) {
        *self.write() = State::default();
    }
}

#[cfg(test)]
mod tests {
    use super::{CacheState::*, *};

    #[test]
    fn every_state_of_a_store_has_one_answer() {
        let why = || Arc::<str>::from("why");
        let unlisted = [
            (WatchHealth::Pending, Loading),
            (WatchHealth::Synced, Loading),
            (WatchHealth::NotServed, NotServed),
            (WatchHealth::Forbidden(why()), Forbidden(why())),
            (WatchHealth::Failing(why()), Failing(why())),
        ];
        let listed = [
            (Trust::Stale, Stale),
            (Trust::Checking, Stale),
            (Trust::Current, Current),
        ];
        for (health, before) in &unlisted {
            for (trust, after) in &listed {
                let store = Store::new(Kind::Pod, Features::ALL, "", Vec::new());
                store.set_health(health.clone());
                store.set_trust(*trust);
                assert_eq!(store.state(), *before, "{health:?} {trust:?}");
                store.replace(BTreeMap::new(), 1, 0);
                assert_eq!(store.state(), *after, "{health:?} {trust:?}, listed");
                store.clear();
                assert_eq!(store.state(), Loading);
            }
        }
    }

    #[test]
    fn an_absence_counts_only_if_every_cache_of_the_kind_proves_it() {
        let forbidden = || Forbidden("why".into());
        for (states, together, is_listed, proves_absence) in [
            (vec![], NotWatched, false, false),
            (vec![Current, Current], Current, true, true),
            (vec![Current, Stale], Stale, true, false),
            (vec![Current, Loading], Loading, false, false),
            (vec![Loading, Stale], Stale, true, false),
            (vec![Current, forbidden()], forbidden(), false, false),
            (vec![NotServed, NotServed], NotServed, false, true),
        ] {
            let state = CacheState::of_all(states.into_iter());
            assert_eq!(
                (&state, state.is_listed(), state.proves_absence()),
                (&together, is_listed, proves_absence)
            );
        }
    }
}
