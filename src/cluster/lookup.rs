//! Facts for the core: the watched ones, and named objects that the role allows only to get.
//!
//! The core asks synchronously. What is not at hand is noted, fetched together, and the core is run again.
//! One fetch serves every request that wants it, and its answer is dropped a second later.

use super::{
    Cluster,
    client::{ApiError, Client, Target},
    store::Store,
};
use crate::api::{Catalog, Fact, Facts, Kind, names, quoted, secret::Secret};
use futures::{
    FutureExt,
    future::{BoxFuture, Shared, join_all},
};
use serde_json::Value;
use std::{
    cell::RefCell,
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};
use tokio::sync::Semaphore;

const KEPT_FOR: Duration = Duration::from_secs(1);
/// An account, its Secrets, and the same again for the log store, must fit the hook's ten seconds.
const DEADLINE: Duration = Duration::from_secs(8);
const MOST_AT_ONCE: usize = 32;

type Need = (Kind, String, String);

#[derive(Clone)]
enum Found {
    Object(Arc<Value>),
    Secret(Arc<Secret>),
}

type Answer = Fact<Found>;

pub struct Fetcher {
    client: Client,
    recent: Mutex<HashMap<Need, Shared<BoxFuture<'static, Answer>>>>,
    slots: Semaphore,
}

impl Fetcher {
    pub fn new(client: &Client) -> Arc<Fetcher> {
        Arc::new(Fetcher {
            client: client.within(DEADLINE / 2),
            recent: Mutex::default(),
            slots: Semaphore::new(MOST_AT_ONCE),
        })
    }

    fn peek(&self, need: &Need) -> Option<Answer> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner).get(need)?.peek().cloned()
    }

    fn fetch(self: &Arc<Self>, need: &Need) -> Shared<BoxFuture<'static, Answer>> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let shared = recent.entry(need.clone()).or_insert_with(|| {
            let (fetcher, wanted) = (self.clone(), need.clone());
            let shared = async move { fetcher.get(&wanted).await }.boxed().shared();
            let (fetcher, need, running) = (self.clone(), need.clone(), shared.clone());
            tokio::spawn(async move {
                running.await;
                tokio::time::sleep(KEPT_FOR).await;
                fetcher.recent.lock().unwrap_or_else(PoisonError::into_inner).remove(&need);
            });
            shared
        });
        shared.clone()
    }

    async fn get(&self, (kind, namespace, name): &Need) -> Answer {
        let _slot = self.slots.acquire().await;
        match self.client.get(Target::new(*kind, namespace, name)).await {
            Ok(None) => Fact::Absent,
            Ok(Some(object)) if *kind == Kind::Secret => Fact::Is(Found::Secret(Arc::new(Secret::new(&object)))),
            Ok(Some(object)) => Fact::Is(Found::Object(Arc::new(object))),
            Err(ApiError::Forbidden(advice)) => Fact::Forbidden(advice),
            Err(error) => Fact::Unknown(format!("the {kind} {} cannot be read just now: {error}", quoted(name)).into()),
        }
    }
}

struct Snapshot<'a> {
    cluster: &'a Cluster,
    catalog: &'a Catalog,
    fetched: &'a RefCell<Vec<(Need, Answer)>>,
    missing: RefCell<Vec<Need>>,
}

impl Snapshot<'_> {
    fn named(&self, kind: Kind, namespace: &str, name: &str) -> Answer {
        if !names::is_subdomain(name) {
            return Fact::Absent;
        }
        if !self.cluster.watches(namespace) && namespace != self.cluster.site.home {
            return Fact::Forbidden(format!("usher does not watch the namespace {namespace}").into());
        }
        let need = (kind, namespace.to_owned(), name.to_owned());
        let mut fetched = self.fetched.borrow_mut();
        if let Some((_, answer)) = fetched.iter().find(|(known, _)| *known == need) {
            return answer.clone();
        }
        // Kept for this request, so that an answer cannot expire between two runs of the core.
        if let Some(answer) = self.cluster.fetcher.peek(&need) {
            fetched.push((need, answer.clone()));
            return answer;
        }
        self.missing.borrow_mut().push(need);
        Fact::Unknown(format!("the {kind} {} could not be read in time; try again", quoted(name)).into())
    }
}

impl Facts for Snapshot<'_> {
    fn catalog(&self) -> &Catalog {
        self.catalog
    }

    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>> {
        // Namespace scope makes no cluster-wide call, and one that is not listed yet is not fetched either.
        if kind == Kind::Namespace {
            let standing = self.cluster.stores(kind).next().map_or(Fact::Absent, Store::standing);
            return standing
                .and_then(|()| self.cluster.get(kind, "", name).map(|entry| Arc::new(entry.value())).into());
        }
        if self.cluster.stores(kind).any(|store| store.covers(namespace) && store.standing().known().is_some()) {
            return self.cluster.get(kind, namespace, name).map(|entry| Arc::new(entry.value())).into();
        }
        self.named(kind, namespace, name)
            .and_then(|found| if let Found::Object(object) = found { Fact::Is(object) } else { Fact::Absent })
    }

    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>> {
        self.named(Kind::Secret, namespace, name)
            .and_then(|found| if let Found::Secret(secret) = found { Fact::Is(secret) } else { Fact::Absent })
    }
}

/// What a run of the core gave, and whether it rests on objects that no watch reports changes of.
pub struct Settled<T> {
    pub value: T,
    pub unwatched: bool,
}

impl Cluster {
    fn attempt<T>(&self, fetched: &mut Vec<(Need, Answer)>, work: impl FnOnce(&dyn Facts) -> T) -> (T, Vec<Need>) {
        let (catalog, known) = (self.catalog.load(), RefCell::new(std::mem::take(fetched)));
        let snapshot = Snapshot { cluster: self, catalog: &catalog, fetched: &known, missing: RefCell::default() };
        let outcome = (work(&snapshot), snapshot.missing.take());
        *fetched = known.take();
        outcome
    }

    /// Runs the core on what is at hand, with no call to the API server.
    pub fn with_facts<T>(&self, work: impl FnOnce(&dyn Facts) -> T) -> T {
        self.attempt(&mut Vec::new(), work).0
    }

    /// Runs the core, fetching what it asks for, until it asks for nothing more or the deadline passes.
    pub async fn settle<T>(&self, work: impl Fn(&dyn Facts) -> T) -> Settled<T> {
        let (mut fetched, mut deadline) = (Vec::new(), None);
        loop {
            let (value, missing) = self.attempt(&mut fetched, &work);
            if missing.is_empty() {
                return Settled { value, unwatched: !fetched.is_empty() };
            }
            let answers = join_all(missing.iter().map(|need| self.fetcher.fetch(need)));
            match tokio::time::timeout_at(
                *deadline.get_or_insert_with(|| tokio::time::Instant::now() + DEADLINE),
                answers,
            )
            .await
            {
                Ok(answers) => fetched.extend(missing.into_iter().zip(answers)),
                Err(_) => return Settled { value, unwatched: true },
            }
        }
    }
}
