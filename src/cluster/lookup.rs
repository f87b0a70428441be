//! Gives the core its facts: objects from the caches, and objects that must be fetched by name
//! because usher's role may not watch them.
//!
//! The core is synchronous. The objects that it asks for and that are not at hand are noted and
//! fetched together, and then the core is run again.

use super::{
    cache::Cluster,
    entry::Entry,
    fetch::{Answer, Fetcher, Found, Need},
};
use crate::{
    facts::{Catalog, Fact, Facts, Services, secret::Secret},
    json::{
        Json,
        size::{Budget, MIB, Size},
    },
    kinds,
    kinds::Link,
    object::{Kind, claim::Claim, names},
    text::quoted,
};
use futures::{StreamExt, future::OptionFuture, stream::FuturesUnordered};
use serde_json::Value;
use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout_at},
};

/// The time limit for all the fetches of one review or plan. Four rounds must fit the hook's ten
/// seconds: a ServiceAccount, its Secrets, and then the same two for the log store.
const DEADLINE: Duration = Duration::from_secs(8);
/// The most objects that one review or one plan may fetch by name.
const MOST_LOOKUPS: usize = 1000;
const MOST_KEPT: Size = Size {
    values: 100_000,
    maps: 20_000,
    bytes: 8 * MIB,
};

/// What one review or one plan has asked for. It keeps the answers, so that none expires between
/// two runs of the core.
struct Asked {
    answers: HashMap<Need, Answer>,
    missing: HashSet<Need>,
    budget: Budget,
}

impl Asked {
    fn new() -> Asked {
        Asked {
            answers: HashMap::new(),
            missing: HashSet::new(),
            budget: Budget::new(MOST_KEPT),
        }
    }

    /// Keeps an answer, and returns whether the size budget allows more.
    fn keep(&mut self, need: Need, answer: Answer) -> bool {
        let size = match answer.known() {
            Some(Found::Object(object)) => Size::of(object),
            Some(Found::Secret(secret)) => secret.size(),
            None => Size::default(),
        };
        self.answers.insert(need, answer);
        self.budget.spend(size).is_ok()
    }
}

struct Snapshot<'a> {
    cluster: &'a Cluster,
    catalog: &'a Catalog,
    /// The fetcher of named objects, or `None` if no call to the API server may be made.
    fetcher: Option<&'a Fetcher>,
    asked: RefCell<&'a mut Asked>,
}

impl Snapshot<'_> {
    fn named(&self, kind: Kind, namespace: &str, name: &str) -> Answer {
        if !names::is_subdomain(name) {
            return Fact::Absent;
        }
        if !self.cluster.watches(namespace) && namespace != self.cluster.site.home {
            return Fact::Forbidden(
                format!("usher does not watch the namespace {namespace}").into(),
            );
        }
        let need = Need {
            kind,
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        };
        let Some(fetcher) = self.fetcher else {
            let copy = self.cluster.knative_settings.load().get(&need).cloned();
            let unread =
                || Fact::Unknown(format!("the {kind} {} is not read here", quoted(name)).into());
            return copy
                .unwrap_or_else(unread)
                .and_then(|map| Fact::Is(Found::Object(map)));
        };
        let mut asked = self.asked.borrow_mut();
        if let Some(answer) = asked.answers.get(&need) {
            return answer.clone();
        }
        let why = if let Err(excess) = asked.budget.check() {
            format!("was not read, since the others that are needed hold {excess}; use fewer")
        } else if asked.answers.len() + asked.missing.len() >= MOST_LOOKUPS {
            format!("was not read, since more than {MOST_LOOKUPS} objects are needed; use fewer")
        } else if let Some(answer) = fetcher.peek(&need) {
            asked.keep(need, answer.clone());
            return answer;
        } else {
            asked.missing.insert(need);
            "could not be read in time; try again".to_owned()
        };
        Fact::Unknown(format!("the {kind} {} {why}", quoted(name)).into())
    }

    fn is_cached(&self, kind: Kind, namespace: &str) -> bool {
        self.cluster.state_of(kind, namespace).is_listed()
    }
}

/// Parses entries until `MOST_KEPT` is exceeded, and leaves out the rest. A tenant decides how many
/// such objects there are, and how large.
fn parsed_within_limit<'a>(entries: impl IntoIterator<Item = &'a Arc<Entry>>) -> Vec<Arc<Value>> {
    let mut budget = Budget::new(MOST_KEPT);
    let mut all = Vec::new();
    for entry in entries {
        all.push(Arc::new(entry.value()));
        if budget.spend(entry.size()).is_err() {
            break;
        }
    }
    all
}

impl Facts for Snapshot<'_> {
    fn catalog(&self) -> &Catalog {
        self.catalog
    }

    fn object(&self, kind: Kind, namespace: &str, name: &str) -> Fact<Arc<Value>> {
        // A Namespace is never fetched: namespace scope makes no cluster-wide call, and in cluster
        // scope it is unknown until the list arrives.
        if kind == Kind::Namespace {
            let standing = self.cluster.state_everywhere(kind).as_fact(kind);
            return standing.and_then(|()| {
                self.cluster
                    .get(kind, "", name)
                    .map(|entry| Arc::new(entry.value()))
                    .into()
            });
        }
        if self.is_cached(kind, namespace) {
            match self.cluster.get(kind, namespace, name) {
                // Every service reads the same few configs, so their parsed form is kept.
                Some(entry) if kind == Kind::LlmConfig => return entry.parsed(Value::clone).into(),
                Some(entry) => return Fact::Is(Arc::new(entry.value())),
                // The cache of a child kind keeps no strangers, so the object may still exist.
                None if kinds::is_child(kind, self.cluster.features) => {}
                None => return Fact::Absent,
            }
        }
        self.named(kind, namespace, name).and_then(|found| {
            if let Found::Object(object) = found {
                Fact::Is(object)
            } else {
                Fact::Absent
            }
        })
    }

    fn secret(&self, namespace: &str, name: &str) -> Fact<Arc<Secret>> {
        self.named(Kind::Secret, namespace, name).and_then(|found| {
            if let Found::Secret(secret) = found {
                Fact::Is(secret)
            } else {
                Fact::Absent
            }
        })
    }

    fn is_absent(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        if self.is_cached(kind, namespace) {
            self.cluster.get(kind, namespace, name).is_none()
        } else {
            self.object(kind, namespace, name).is_absent()
        }
    }

    fn lacks_entrance(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        self.is_cached(kind, namespace) && self.cluster.get(kind, namespace, name).is_none()
    }

    fn claimants(&self, claim: &Claim, asker: &Value) -> Vec<Arc<Value>> {
        let own = (Kind::of(asker), asker.namespace(), asker.name());
        let mut all = self.cluster.claimants(claim);
        all.retain(|((kind, (namespace, name)), _)| {
            // The garbage collector is about to take the route of a parent that is gone.
            let is_gone = self.is_cached(*kind, namespace)
                && self.cluster.get(*kind, namespace, name).is_none();
            !is_gone && own != (Some(*kind), namespace, name)
        });
        parsed_within_limit(all.iter().map(|(_, entry)| entry))
    }

    fn members(&self, kind: Kind, namespace: &str, group: &str) -> Vec<Arc<Value>> {
        let link = Link::Group(group.into());
        parsed_within_limit(&self.cluster.linked(kind, &link, namespace))
    }

    fn services_for(&self, namespace: &str, runtime: &str, formats: &[&str]) -> Services<'_> {
        let links = formats.iter().map(|format| Link::Format((*format).into()));
        let linked = |link| {
            self.cluster
                .linked(Kind::InferenceService, &link, namespace)
        };
        let all = links
            .chain([Link::Runtime(runtime.into())])
            .flat_map(linked);
        let distinct = BTreeMap::from_iter(all.map(|entry| (entry.key.clone(), entry)));
        Box::new(distinct.into_values().map(|entry| Arc::new(entry.value())))
    }
}

/// The result of a run of the core, and whether it depends on objects whose changes no watch
/// reports.
pub struct CoreOutput<T> {
    pub value: T,
    pub unwatched: bool,
}

impl Cluster {
    fn attempt<T>(
        &self,
        fetcher: Option<&Fetcher>,
        asked: &mut Asked,
        work: impl FnOnce(&dyn Facts) -> T,
    ) -> T {
        work(&Snapshot {
            cluster: self,
            catalog: &self.catalog.load(),
            fetcher,
            asked: RefCell::new(asked),
        })
    }

    /// Runs the core on what is at hand, with no call to the API server.
    pub fn with_facts<T>(&self, work: impl FnOnce(&dyn Facts) -> T) -> T {
        self.attempt(None, &mut Asked::new(), work)
    }

    /// Runs the core, fetching what it asks for, until it asks for nothing more or the deadline
    /// passes.
    pub async fn with_fetched_facts<T>(&self, work: impl Fn(&dyn Facts) -> T) -> CoreOutput<T> {
        self.with_fetched_facts_in_turn(None, work).await
    }

    /// Runs the core and fetches what it asks for. Holds a permit of `turns` while the core runs,
    /// but not while it waits for the API server.
    pub async fn with_fetched_facts_in_turn<T>(
        &self,
        turns: Option<&Semaphore>,
        work: impl Fn(&dyn Facts) -> T,
    ) -> CoreOutput<T> {
        self.with_facts_fetched_by(&self.fetcher, turns, work).await
    }

    /// Runs the core and fetches what it asks for with `fetcher`. The reconcilers bring their own
    /// fetcher, so that they take none of admission's slots or connections.
    pub async fn with_facts_fetched_by<T>(
        &self,
        fetcher: &Fetcher,
        turns: Option<&Semaphore>,
        work: impl Fn(&dyn Facts) -> T,
    ) -> CoreOutput<T> {
        let mut asked = Asked::new();
        let deadline = Instant::now() + DEADLINE;
        loop {
            let turn = OptionFuture::from(turns.map(Semaphore::acquire)).await;
            let value = self.attempt(Some(fetcher), &mut asked, &work);
            drop(turn);
            if asked.missing.is_empty() || Instant::now() >= deadline {
                return CoreOutput {
                    value,
                    unwatched: !asked.answers.is_empty() || !asked.missing.is_empty(),
                };
            }
            // Nothing large is held while waiting.
            drop(value);
            let mut calls = FuturesUnordered::new();
            for need in std::mem::take(&mut asked.missing) {
                calls.push(async move { (fetcher.fetch(&need).await, need) });
            }
            while let Ok(Some((answer, need))) = timeout_at(deadline, calls.next()).await
                && asked.keep(need, answer)
            {}
        }
    }
}
