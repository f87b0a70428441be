//! Fetches by name the objects that usher's role may not watch. Namespaces share the calls fairly,
//! and a call is cancelled once no caller waits for it.
//!
//! One call serves every request that wants the object, and its answer is dropped a second later.

use super::{
    client::{Client, parsed},
    error::ApiError,
    target::Target,
};
use crate::{
    facts::{Fact, secret::Secret},
    json::size::{MIB, Size},
    object::Kind,
    text::quoted,
};
use serde_json::Value;
use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};
use tokio::sync::{OnceCell, Semaphore};

const KEPT_FOR: Duration = Duration::from_secs(1);
const DEADLINE: Duration = Duration::from_secs(4);
/// The most API calls that one namespace may have running or queued for the shared limit,
/// `MOST_AT_ONCE`, so that no namespace starves the others.
const MOST_FOR_A_NAMESPACE: usize = 8;
const MOST_AT_ONCE: usize = 32;
const LARGEST: Size = Size {
    values: 20_000,
    maps: 4_000,
    bytes: 3 * MIB,
};

/// The kind, namespace and name of an object to fetch.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Need {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
}

/// A fetched object: a Secret in its parsed form, or any other kind as JSON.
#[derive(Clone)]
pub enum Found {
    Object(Arc<Value>),
    Secret(Arc<Secret>),
}

/// The outcome of fetching one object, which may be absent, forbidden or unknown.
pub type Answer = Fact<Found>;

/// A map that keeps each value only for as long as someone else holds it.
struct Shared<K, V>(Mutex<HashMap<K, Weak<V>>>);

impl<K: Clone + Eq + Hash, V> Shared<K, V> {
    fn get(&self, key: &K) -> Option<Arc<V>> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(key)?
            .upgrade()
    }

    fn remove(&self, key: &K) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(key);
    }

    fn get_or(&self, key: &K, new: impl FnOnce() -> V) -> Arc<V> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
            if all.len() == all.capacity() {
                all.retain(|_, value| value.strong_count() > 0);
                let held = all.len();
                all.reserve(held);
            }
            let value = Arc::new(new());
            all.insert(key.clone(), Arc::downgrade(&value));
            value
        })
    }
}

/// A reader of objects by name, which shares one call among all who want an object and limits the
/// calls of each namespace.
pub struct Fetcher {
    client: Client,
    recent: Shared<Need, OnceCell<Answer>>,
    namespaces: Shared<String, Semaphore>,
    slots: Semaphore,
}

impl Fetcher {
    pub fn new(client: &Client) -> Fetcher {
        Fetcher {
            client: client.within(DEADLINE).patient(),
            recent: Shared(Mutex::default()),
            namespaces: Shared(Mutex::default()),
            slots: Semaphore::new(MOST_AT_ONCE),
        }
    }

    /// Drops the recent answer for an object that is known to have changed.
    pub fn forget(&self, need: &Need) {
        self.recent.remove(need);
    }

    /// Returns the recent answer for an object, if there is one, with no call to the API server.
    pub(super) fn peek(&self, need: &Need) -> Option<Answer> {
        self.recent.get(need)?.get().cloned()
    }

    /// Fetches an object, or joins a call for it that is under way. Dropping the future ends the
    /// call, or leaves it to another caller that waits for the same object.
    pub(super) async fn fetch(&self, need: &Need) -> Answer {
        let cell = self.recent.get_or(need, OnceCell::new);
        let get = async || {
            let answer = self.get(need).await;
            let kept = cell.clone();
            tokio::spawn(async move {
                tokio::time::sleep(KEPT_FOR).await;
                drop(kept);
            });
            answer
        };
        cell.get_or_init(get).await.clone()
    }

    fn share_of(&self, namespace: &str) -> Arc<Semaphore> {
        let new = || Semaphore::new(MOST_FOR_A_NAMESPACE);
        self.namespaces.get_or(&namespace.to_owned(), new)
    }

    /// Asks the API server whether a user may make a call. The check counts against the limit on
    /// concurrent API calls for `namespace`.
    pub(super) async fn allows(&self, user: &Value, call: Value, namespace: &str) -> bool {
        let share = self.share_of(namespace);
        let _turn = share.acquire().await;
        let _slot = self.slots.acquire().await;
        let answer = self.client.allows(user, "resourceAttributes", call).await;
        answer.unwrap_or(false)
    }

    async fn get(
        &self,
        Need {
            kind,
            namespace,
            name,
        }: &Need,
    ) -> Answer {
        let share = self.share_of(namespace);
        let _turn = share.acquire().await;
        let _slot = self.slots.acquire().await;
        let unknown =
            |why: String| Fact::Unknown(format!("the {kind} {} {why}", quoted(name)).into());
        let object = match self
            .client
            .get_text(Target::new(*kind, namespace, name))
            .await
        {
            Ok(None) => return Fact::Absent,
            Ok(Some(text)) => match Size::of_json(&text).within(LARGEST) {
                Ok(()) => parsed(&text),
                Err(excess) => return unknown(format!("holds {excess}; make it smaller")),
            },
            Err(error) => Err(error),
        };
        match object {
            Ok(object) if *kind == Kind::Secret => {
                Fact::Is(Found::Secret(Arc::new(Secret::new(&object))))
            }
            Ok(object) => Fact::Is(Found::Object(Arc::new(object))),
            Err(ApiError::Forbidden(advice)) => Fact::Forbidden(advice),
            Err(error) => unknown(format!("cannot be read just now: {error}")),
        }
    }
}
