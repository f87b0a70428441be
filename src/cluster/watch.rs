//! Keeps one store current: lists and then watches, for as long as the kind is served. Each store's
//! watch has its own back-off.
//!
//! Objects are read as raw JSON, so that a stranger is dropped before it is fully parsed, and one
//! malformed object does not fail the whole list.

use super::{
    cache::{Cause, Cluster},
    client::Client,
    entry::{Entry, PartialObject, version},
    error::{ApiError, garbled},
    jitter,
    list::{Freshness, List},
    store::{Store, Trust, WatchHealth},
    target::{Target, escaped},
};
use crate::{
    object::{Kind, keys},
    telemetry::scoped::WATCHING,
};
use futures::{StreamExt, stream::FuturesUnordered};
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::{convert::Infallible, sync::atomic::Ordering, time::Duration};
use tokio::time::{Instant, sleep};

const LONG_WATCH: Duration = Duration::from_secs(400);
/// The length of a watch over HTTP/1. With no pings, the end of a watch is the only sign of life.
const SHORT_WATCH: Duration = Duration::from_secs(18);
/// How much earlier or later than its timeout a watch may end.
const LEEWAY: Duration = Duration::from_secs(4);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// How long a store keeps its contents while its lists get a 403. A restarting API server forbids
/// everything until it has read the roles.
const DENIAL_GRACE: Duration = Duration::from_secs(15);

#[derive(Deserialize)]
struct Event<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

/// The list-and-watch loop that keeps one store current.
pub struct Watch<'a> {
    pub cluster: &'a Cluster,
    pub client: &'a Client,
    pub store: &'a Store,
}

impl Watch<'_> {
    /// Keeps the store current whenever its kind is served. A kind that is watched on demand waits
    /// until it is needed.
    pub async fn run(self) -> Infallible {
        let kind = self.store.kind;
        let mut dormant = self.cluster.dormant.subscribe();
        drop(dormant.wait_for(|all| !all.contains(&kind)).await);
        let mut served = self.cluster.served.subscribe();
        let mut insisting = self.cluster.insisting.subscribe();
        loop {
            let verdict = if kind.is_custom() {
                served.borrow_and_update().get(&kind).copied()
            } else {
                Some(true)
            };
            if verdict == Some(false) {
                self.store.clear();
                self.report(WatchHealth::NotServed);
            } else if self.store.health() == WatchHealth::NotServed {
                self.report(WatchHealth::Pending);
            }
            // While discovery has no answer, the list itself will tell.
            let flipped = served.wait_for(|served| {
                kind.is_custom() && (served.get(&kind) == Some(&false)) != (verdict == Some(false))
            });
            // Pods may come from the API server's cache: they are many, and only explain a status.
            let must_be_current = *insisting.borrow_and_update() && kind != Kind::Pod;
            let freshness = if must_be_current {
                Freshness::Current
            } else {
                Freshness::Cached
            };
            tokio::select! {
                biased;
                _ = flipped => {}
                _ = insisting.changed() => {}
                never = self.follow(freshness), if verdict != Some(false) => match never {},
            }
        }
    }

    fn report(&self, health: WatchHealth) {
        let resource = self.store.kind.resource();
        let labels = vec![
            ("resource", resource.clone()),
            (
                "scope",
                format!("{}/{}", self.store.namespace, self.store.selector.join(",")),
            ),
        ];
        match &health {
            WatchHealth::NotServed | WatchHealth::Pending => WATCHING.remove(&labels),
            _ => WATCHING.set(labels, (health == WatchHealth::Synced).into()),
        }
        let was_failing = matches!(self.store.health(), WatchHealth::Failing(_));
        if self.store.set_health(health.clone()) {
            match health {
                WatchHealth::Failing(why) if !was_failing => tracing::warn!(resource, "{why}"),
                WatchHealth::Synced if was_failing => {
                    tracing::info!(resource, "the watch has recovered")
                }
                _ => {}
            }
            self.cluster.health_changed(self.store);
        }
    }

    fn fail(&self, error: &ApiError) {
        self.report(WatchHealth::Failing(
            format!("usher cannot read {}: {error}", self.store.kind.resource()).into(),
        ));
    }

    fn list(&self) -> List<'_> {
        List {
            client: self.client,
            store: self.store,
        }
    }

    /// Lists and then watches, and lists again whenever a watch breaks. Resuming the watch from its
    /// old version would not reveal that etcd had been restored from a backup meanwhile.
    async fn follow(&self, mut freshness: Freshness) -> Infallible {
        let mut pause = FIRST_PAUSE;
        let mut denied_since = None;
        loop {
            let started = Instant::now();
            match self.list().fill(freshness).await {
                Ok((from, changes)) => {
                    denied_since = None;
                    // No other leader writes meanwhile, so later lists need only be no older than
                    // what the store has seen.
                    freshness = Freshness::Cached;
                    self.cluster
                        .changed(self.store.kind, &changes, Cause::Listed);
                    drop(changes);
                    if self.store.set_trust(Trust::Current) {
                        self.cluster.health_changed(self.store);
                    }
                    self.keep_up(from).await;
                }
                Err(error) => {
                    self.cannot_list(error, &mut denied_since).await;
                    self.store.set_trust(Trust::Stale);
                }
            }
            pause = if started.elapsed() > LONGEST_PAUSE {
                FIRST_PAUSE
            } else {
                pause
            };
            sleep(jitter::up_to(pause)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    async fn cannot_list(&self, error: ApiError, denied_since: &mut Option<Instant>) {
        match error {
            // A restarting API server may deny a CRD once. To take its word would be to see every
            // object deleted.
            _ if error.is_gone()
                && self.cluster.served.borrow().get(&self.store.kind) != Some(&true) =>
            {
                self.store.clear();
                self.report(WatchHealth::NotServed);
            }
            ApiError::Forbidden(advice) => {
                if self.store.state().is_listed() {
                    if denied_since.get_or_insert_with(Instant::now).elapsed() < DENIAL_GRACE {
                        return self.report(WatchHealth::Failing(advice));
                    }
                    // The store's contents would only grow staler.
                    self.store.clear();
                }
                self.poll_config().await;
                self.report(WatchHealth::Forbidden(advice));
            }
            _ => self.fail(&error),
        }
    }

    /// Fetches the config's ConfigMap by name, at each retry of a forbidden list of ConfigMaps.
    /// Admission cannot do without the config.
    async fn poll_config(&self) {
        let target = Target::new(Kind::ConfigMap, &self.store.namespace, keys::CONFIG_MAP);
        if self.store.kind == target.kind
            && let Ok(Some(mut config)) = self.client.get(target).await
        {
            self.cluster.changed(
                target.kind,
                self.store
                    .record(Entry::new(target.kind, &mut config))
                    .as_slice(),
                Cause::Listed,
            );
        }
    }

    /// Watches from a version, and returns when a new list is needed.
    async fn keep_up(&self, mut from: String) {
        let list = self.list();
        loop {
            let seconds = jitter::up_to(if self.client.notices_silence() {
                LONG_WATCH
            } else {
                SHORT_WATCH
            })
            .as_secs();
            let query = format!(
                "watch=1&{}&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={}",
                list.selector(),
                escaped(&from)
            );
            let stream = match self.client.stream("watch", list.target(), &query).await {
                Ok(stream) => stream,
                // A kind that may only be listed is listed again after each pause.
                Err(ApiError::Forbidden(_)) => return self.report(WatchHealth::Synced),
                Err(error) => return self.fail(&error),
            };
            self.report(WatchHealth::Synced);
            match self
                .read(stream, &mut from, Duration::from_secs(seconds))
                .await
            {
                Ok(()) => continue,
                Err(error) if error.is(http::StatusCode::GONE) => {}
                Err(error) => self.fail(&error),
            }
            self.store.set_trust(Trust::Stale);
            return;
        }
    }

    /// Applies a watch's events until the server ends it. Returns `Ok` if another watch can go on
    /// from where this one ended.
    async fn read(
        &self,
        mut stream: Body,
        from: &mut String,
        length: Duration,
    ) -> Result<(), ApiError> {
        let started = Instant::now();
        let client = self.client.within(length + LEEWAY);
        let mut buffer = Vec::new();
        while let Some(bytes) = client.next_bytes(&mut stream).await? {
            for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
                buffer.extend_from_slice(piece);
                if piece.ends_with(b"\n") {
                    *from = self.handle(&buffer)?;
                    buffer.clear();
                    buffer.shrink_to(32 << 10);
                }
            }
        }
        // An early end may mean that the server is going down, and the next server could have a
        // restored etcd.
        if started.elapsed() + LEEWAY < length {
            sleep(jitter::up_to(FIRST_PAUSE)).await;
            if version(&self.list().current_version().await?) < version(from) {
                return Err(ApiError::Unreachable(
                    "it has gone back to an earlier version".into(),
                ));
            }
        }
        Ok(())
    }

    fn handle(&self, line: &[u8]) -> Result<String, ApiError> {
        let event: Event<'_> = serde_json::from_slice(line).map_err(garbled)?;
        if event.r#type == "ERROR" {
            let status: serde_json::Value =
                serde_json::from_str(event.object.get()).map_err(garbled)?;
            return Err(ApiError::from_status(
                status["code"]
                    .as_u64()
                    .and_then(|code| code.try_into().ok())
                    .unwrap_or(500),
                &status,
            ));
        }
        let PartialObject { metadata } =
            serde_json::from_str(event.object.get()).map_err(garbled)?;
        let key = metadata.key();
        let at = version(&metadata.resource_version);
        let change = match event.r#type {
            "DELETED" => self.store.observe(&key, at, None),
            "ADDED" | "MODIFIED" if !self.store.holds(&key, at) => self.store.observe(
                &key,
                at,
                Entry::read(
                    self.store.kind,
                    self.store.features,
                    &metadata,
                    event.object.get(),
                ),
            ),
            _ => None,
        };
        self.store.advance(at);
        if change.is_none() && !self.store.holds(&key, at) {
            let kind = self.store.kind;
            self.cluster
                .tell(|listener| listener.stranger_changed(kind, &key));
        }
        self.cluster
            .changed(self.store.kind, change.as_slice(), Cause::Watched);
        Ok(metadata.resource_version)
    }
}

/// The most watches that share a connection. An API server may allow only 100 streams on a
/// connection, and each watch occupies one.
pub const WATCHES_PER_CONNECTION: usize = 32;

impl Cluster {
    /// Runs the watches of these kinds until the future is dropped.
    pub async fn watch(&self, kinds: &[Kind], client: &Client) -> Infallible {
        while !self.discovered.load(Ordering::Relaxed) {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        let stores: Vec<&Store> = kinds.iter().flat_map(|kind| self.stores(*kind)).collect();
        let further = (1..stores.len().div_ceil(WATCHES_PER_CONNECTION)).map(|_| client.apart());
        let clients: Vec<Client> = [client.clone()].into_iter().chain(further).collect();
        let mut watches = FuturesUnordered::new();
        for (stores, client) in stores.chunks(WATCHES_PER_CONNECTION).zip(&clients) {
            for store in stores {
                watches.push(
                    Watch {
                        cluster: self,
                        client,
                        store,
                    }
                    .run(),
                );
            }
        }
        match watches.next().await {
            Some(never) => never,
            None => std::future::pending().await,
        }
    }
}
