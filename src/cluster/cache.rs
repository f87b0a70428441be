//! `Cluster`, which holds all the stores of one controller and notifies a listener of changes.

use super::{
    cache_state::CacheState,
    client::Client,
    discovery::Served,
    entry::{Entry, Key, trim, version},
    fetch::{Fetcher, Need},
    store::{Change, Store, Trust, WatchHealth},
    watched::{for_admission, for_reconciling, on_demand, selectors},
};
use crate::{
    config::{Config, Site, features::Features},
    facts::{Catalog, Fact},
    json::Json,
    kinds::{self, Link},
    object::{Kind, claim::Claim, keys, names, view::Object},
    plan::ChildKind,
};
use arc_swap::{ArcSwap, ArcSwapOption};
use serde_json::Value;
use std::{
    collections::{BTreeSet, HashMap},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

/// How a cache learned of a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Listed,
    Watched,
    /// The change is the API server's answer to usher's own write.
    Written,
}

/// A receiver of changes. It is called only after the caches, the catalog and the config have been
/// updated.
pub trait Listener: Send + Sync {
    fn changed(&self, cluster: &Cluster, kind: Kind, change: &Change, cause: Cause);
    /// Reports that a change that a watch has already delivered was usher's own write.
    fn was_own_write(&self, kind: Kind, entry: &Entry);
    /// Reports a change to an object that no cache keeps.
    fn stranger_changed(&self, kind: Kind, key: &Key);
    /// Reports a change that any object may depend on.
    fn everything_changed(&self, cluster: &Cluster);
}

/// The latest copies of Knative's ConfigMaps. A ConfigMap that could never be read has no entry.
pub type KnativeSettings = HashMap<Need, Fact<Arc<Value>>>;

/// All that one controller knows of the cluster: its caches, the served kinds, the catalog and the
/// config.
pub struct Cluster {
    pub site: Site,
    /// The enabled features, which decide the kinds that these caches hold.
    pub features: Features,
    /// The watched namespaces. The list is empty in cluster scope.
    pub(super) namespaces: Vec<String>,
    pub(super) stores: Vec<Store>,
    pub(super) served: tokio::sync::watch::Sender<Served>,
    pub(super) catalog: ArcSwap<Catalog>,
    pub config: ArcSwap<Config>,
    pub(super) config_read: AtomicBool,
    pub(super) discovered: AtomicBool,
    /// Whether even a watch's first list must be current, and not from the API server's cache. Each
    /// time that this is set, every watch lists again.
    pub(super) insisting: tokio::sync::watch::Sender<bool>,
    /// The kinds that are watched only once they are used, and that have not been used yet.
    pub(super) dormant: tokio::sync::watch::Sender<BTreeSet<Kind>>,
    pub(super) fetcher: Fetcher,
    pub(super) knative_settings: ArcSwap<KnativeSettings>,
    pub listener: ArcSwapOption<Box<dyn Listener>>,
}

impl Cluster {
    /// Makes the empty caches. `client` is for the objects that are fetched by name, and `unread`
    /// is the config until the ConfigMap has been read.
    pub fn new(
        unread: Config,
        features: Features,
        namespaces: Vec<String>,
        client: &Client,
    ) -> Cluster {
        let site = unread.site.clone();
        let mut stores = Vec::new();
        for kind in for_admission(features)
            .iter()
            .copied()
            .chain(for_reconciling(features))
        {
            let scopes = match kind {
                Kind::ConfigMap => vec![site.home.clone()],
                _ if namespaces.is_empty() => vec![String::new()],
                Kind::LlmConfig if !namespaces.contains(&site.home) => {
                    [&namespaces[..], std::slice::from_ref(&site.home)].concat()
                }
                _ if kind.is_namespaced() => namespaces.clone(),
                _ => Vec::new(),
            };
            stores.extend(scopes.iter().flat_map(|scope| {
                selectors(kind, features)
                    .into_iter()
                    .map(move |selector| Store::new(kind, features, scope, selector))
            }));
        }
        let cluster = Cluster {
            config: ArcSwap::from_pointee(unread),
            site,
            features,
            namespaces,
            stores,
            served: Default::default(),
            catalog: ArcSwap::default(),
            config_read: AtomicBool::new(false),
            discovered: AtomicBool::new(false),
            insisting: Default::default(),
            dormant: tokio::sync::watch::Sender::new(BTreeSet::from_iter(on_demand(features))),
            fetcher: Fetcher::new(client),
            knative_settings: ArcSwap::default(),
            listener: ArcSwapOption::empty(),
        };
        for_admission(features)
            .iter()
            .for_each(|kind| cluster.refresh_catalog(*kind));
        cluster
    }

    /// Whether a namespace is in this install's scope.
    pub fn watches(&self, namespace: &str) -> bool {
        self.namespaces.is_empty() || self.namespaces.iter().any(|watched| watched == namespace)
    }

    /// Whether this install judges objects of this kind in this namespace. It always judges the
    /// presets in its home namespace, whichever namespaces it watches.
    pub fn serves(&self, kind: Kind, namespace: &str) -> bool {
        let is_preset = kind == Kind::LlmConfig && namespace == self.site.home;
        !kind.is_namespaced() || is_preset || self.watches(namespace)
    }

    /// Starts the watches of a kind that is watched only once it is used.
    pub fn need(&self, kind: Kind) {
        self.dormant.send_if_modified(|all| all.remove(&kind));
    }

    fn awake_stores<'a>(&'a self, kinds: &'a [Kind]) -> impl Iterator<Item = &'a Store> {
        let awake = kinds
            .iter()
            .filter(|kind| !self.dormant.borrow().contains(kind));
        awake.flat_map(|kind| self.stores(*kind))
    }

    /// Whether the API server says that a user may make a call. The check counts against the limit
    /// on concurrent API calls for `namespace`.
    pub async fn allows(&self, user: &Value, call: Value, namespace: &str) -> bool {
        self.fetcher.allows(user, call, namespace).await
    }

    /// Whether ModelMesh mode is on.
    pub fn runs_mesh(&self) -> bool {
        self.site.mesh.is_some()
    }

    /// Returns the namespaces that may need a ModelMesh, or may still have objects left from one.
    pub fn mesh_namespaces(&self) -> BTreeSet<Arc<str>> {
        if !self.runs_mesh() {
            return BTreeSet::new();
        }
        let named = self
            .namespaces
            .iter()
            .chain(self.namespaces.is_empty().then_some(&self.site.home))
            .map(|name| name.as_str().into());
        let labelled = self
            .linked(Kind::Namespace, &Link::Mesh, "")
            .into_iter()
            .map(|entry| entry.key.1.clone());
        let kinds = [
            Kind::Service,
            Kind::Deployment,
            Kind::Predictor,
            Kind::InferenceService,
        ];
        let used = kinds
            .into_iter()
            .flat_map(|kind| self.linked(kind, &Link::Mesh, ""))
            .map(|entry| entry.key.0.clone());
        named.chain(labelled).chain(used).collect()
    }

    /// Returns the stores of a kind: one for each watched scope and label selector.
    pub fn stores(&self, kind: Kind) -> impl Iterator<Item = &Store> {
        self.stores.iter().filter(move |store| store.kind == kind)
    }

    /// Returns an object from the caches, with no call to the API server.
    pub fn get(&self, kind: Kind, namespace: &str, name: &str) -> Option<Arc<Entry>> {
        let key = (namespace.into(), name.into());
        self.stores(kind)
            .filter(|store| store.covers(namespace))
            .find_map(|store| store.get(&key))
    }

    /// Returns every cached object of a kind.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = Arc<Entry>> {
        self.stores(kind).flat_map(Store::all)
    }

    /// Returns the cached objects of a kind that have this link, in one namespace or with `""` in
    /// all.
    pub fn linked(&self, kind: Kind, link: &Link, namespace: &str) -> Vec<Arc<Entry>> {
        self.some_linked(kind, link, namespace, usize::MAX)
    }

    /// Returns up to `most` cached objects of a kind that have this link, in one namespace or with
    /// `""` in all.
    pub fn some_linked(
        &self,
        kind: Kind,
        link: &Link,
        namespace: &str,
        most: usize,
    ) -> Vec<Arc<Entry>> {
        self.stores(kind)
            .flat_map(|store| store.linked(link, namespace, most))
            .take(most)
            .collect()
    }

    /// Returns the routes, and then the parents, that have a claim (a host, a path or a model's
    /// name). Each comes with a parent's kind and key: those of a route's owner, or of the parent
    /// itself.
    pub fn claimants(&self, claim: &Claim) -> Vec<((Kind, Key), Arc<Entry>)> {
        const MOST_OF_A_KIND: usize = 64;
        let link = Link::Claim(claim.clone());
        let linked = |kind| self.some_linked(kind, &link, "", MOST_OF_A_KIND);
        let mut all = Vec::new();
        for route in ChildKind::routes().flat_map(linked) {
            let parent = route.parents().next();
            let parent = parent.map(|(kind, name)| (kind, (route.key.0.clone(), name.clone())));
            all.extend(parent.map(|parent| (parent, route)));
        }
        for (kind, _) in kinds::parents(self.features) {
            all.extend(
                linked(kind)
                    .into_iter()
                    .map(|it| ((kind, it.key.clone()), it)),
            );
        }
        all
    }

    /// Marks every cache as untrusted until it has been listed anew. A cache may have missed
    /// another leader's writes if its watch connection died unnoticed.
    pub fn insist_on_current(&self) {
        for store in &self.stores {
            store.set_trust(Trust::Checking);
        }
        self.insisting.send_replace(true);
    }

    /// Returns how far the caches of a kind can be believed about one namespace.
    pub fn state_of(&self, kind: Kind, namespace: &str) -> CacheState {
        let stores = self.stores(kind).filter(|store| store.covers(namespace));
        CacheState::of_all(stores.map(Store::state))
    }

    /// Returns how far the caches of a kind can be believed about all that this install watches.
    pub fn state_everywhere(&self, kind: Kind) -> CacheState {
        CacheState::of_all(self.stores(kind).map(Store::state))
    }

    /// Whether no cache of these kinds is still waiting for the list that will bring it up to date.
    pub fn has_checked(&self, kinds: &[Kind]) -> bool {
        self.awake_stores(kinds)
            .all(|store| store.trust() != Trust::Checking)
    }

    /// Whether discovery and each of these kinds' watches has had an answer, good or bad.
    pub fn has_heard(&self, kinds: &[Kind]) -> bool {
        self.discovered.load(Ordering::Relaxed)
            && self
                .awake_stores(kinds)
                .all(|store| store.health() != WatchHealth::Pending)
    }

    /// Whether the config has been read from its ConfigMap at least once.
    pub fn has_config(&self) -> bool {
        self.config_read.load(Ordering::Relaxed)
    }

    /// Returns why the config's ConfigMap has not been read.
    pub fn config_problem(&self) -> String {
        match self.state_everywhere(Kind::ConfigMap) {
            CacheState::Forbidden(why) | CacheState::Failing(why) => why.to_string(),
            CacheState::Current | CacheState::Stale => format!(
                "the ConfigMap {}/{} does not exist; create it, or set POD_NAMESPACE to its \
                 namespace",
                self.site.home,
                keys::CONFIG_MAP
            ),
            _ => format!(
                "the ConfigMap {}/{} has not been read yet",
                self.site.home,
                keys::CONFIG_MAP
            ),
        }
    }

    /// Puts an object that a call returned into the cache, and trims `object` to what the cache
    /// keeps.
    pub fn record(&self, kind: Kind, object: &mut Value) {
        let selects = |term: &String| names::selects(term, Object::of(object).labels().json());
        let holds =
            |store: &&Store| store.covers(object.namespace()) && store.selector.iter().all(selects);
        let Some(store) = self.stores(kind).find(holds) else {
            return;
        };
        let written = version(Object::of(object).metadata().resource_version().text());
        let held = store.get(&(object.namespace().into(), object.name().into()));
        if let Some(entry) = held.filter(|it| it.version == written) {
            trim(kind, object);
            return self.tell(|listener| listener.was_own_write(kind, &entry));
        }
        let change = store.record(Entry::new(kind, object));
        self.changed(kind, change.as_slice(), Cause::Written);
    }

    /// Calls the listener, if there is one. Only the leader has a listener.
    pub(super) fn tell(&self, news: impl FnOnce(&dyn Listener)) {
        if let Some(listener) = &*self.listener.load() {
            news(&***listener);
        }
    }

    /// Refreshes what depends on the state of a store, and tells the listener that anything may
    /// have changed.
    pub(super) fn health_changed(&self, store: &Store) {
        self.refresh_catalog(store.kind);
        if store.kind == Kind::ConfigMap {
            self.reload_mesh_config();
        }
        if store.kind == Kind::ConfigMap
            && !self.has_config()
            && store.health() == WatchHealth::Synced
        {
            tracing::error!("{}", self.config_problem());
        }
        self.tell(|listener| listener.everything_changed(self));
    }

    /// Refreshes the catalog and the config after changes to a store, and then tells the listener.
    pub(super) fn changed(&self, kind: Kind, changes: &[Change], cause: Cause) {
        if changes.is_empty() {
            return;
        }
        self.refresh_catalog(kind);
        let is_mesh_config = |entry: &Entry| {
            [keys::MESH_CONFIG_MAP, keys::MESH_DEFAULTS_MAP].contains(&&*entry.key.1)
        };
        if kind == Kind::ConfigMap
            && changes.iter().flat_map(Change::entries).any(is_mesh_config)
            && self.runs_mesh()
        {
            self.reload_mesh_config();
            self.tell(|listener| listener.everything_changed(self));
        }
        for change in changes {
            if kind == Kind::ConfigMap
                && change
                    .entries()
                    .any(|entry| &*entry.key.1 == keys::CONFIG_MAP)
            {
                self.reload_config(change.new.as_deref());
            }
            self.tell(|listener| listener.changed(self, kind, change, cause));
        }
    }
}
