//! Fills one store from a list.
//!
//! A list with a `resourceVersion` is answered from the API server's cache. A list without one is
//! sure to be current, but before Kubernetes 1.31 it scans etcd, so it is made only when a cached
//! list is not enough.

use super::{
    client::Client,
    entry::{Entry, Key, PartialObject, version},
    error::{ApiError, garbled},
    store::{Change, Store},
    target::{Target, escaped},
};
use std::{collections::BTreeMap, sync::Arc};

/// The page size of a list from the API server's cache. Before Kubernetes 1.34 that cache serves
/// only the first page of a list. Items are read one at a time, so a large page does no harm.
const CACHED_PAGE: usize = 50_000;
const ETCD_PAGE: usize = 500;

/// How recent a list must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// The list may come from the API server's cache, but is no older than what the store has seen.
    Cached,
    /// The list has every change that was made before the call.
    Current,
}

/// The list calls that fill one store.
pub struct List<'a> {
    pub client: &'a Client,
    pub store: &'a Store,
}

impl List<'_> {
    pub fn target(&self) -> Target<'_> {
        Target::new(self.store.kind, &self.store.namespace, "")
    }

    /// Returns the store's label selector as a query parameter.
    pub fn selector(&self) -> String {
        format!("labelSelector={}", escaped(&self.store.selector.join(",")))
    }

    /// Returns the collection's current `resourceVersion`, from a list of one item.
    pub async fn current_version(&self) -> Result<String, ApiError> {
        let page = self.client.items(self.target(), "limit=1", |_| Ok(()));
        Ok(page.await?.resource_version)
    }

    /// Lists the objects into the store. Returns the version to watch from, and what has changed.
    pub async fn fill(&self, freshness: Freshness) -> Result<(String, Vec<Change>), ApiError> {
        let known = self.store.highest_version();
        // After a restore from a backup, the API server's cache may not reach the known version for
        // a long time.
        let is_restored = freshness == Freshness::Cached
            && known > 0
            && version(&self.current_version().await?) < known;
        let cached = if freshness == Freshness::Cached && !is_restored {
            Some(
                self.pages(
                    &format!("&resourceVersion={known}&resourceVersionMatch=NotOlderThan"),
                    CACHED_PAGE,
                )
                .await,
            )
        } else {
            None
        };
        // 504 says that the API server's cache is behind the known version.
        let (listed, at) = match cached.filter(|outcome| {
            !outcome
                .as_ref()
                .is_err_and(|error| error.is(http::StatusCode::GATEWAY_TIMEOUT))
        }) {
            Some(outcome) => outcome?,
            None => self.pages("", ETCD_PAGE).await?,
        };
        let changes = self.store.replace(listed, version(&at), known);
        Ok((at, changes))
    }

    async fn pages(
        &self,
        start: &str,
        size: usize,
    ) -> Result<(BTreeMap<Key, Arc<Entry>>, String), ApiError> {
        let mut listed = BTreeMap::new();
        let mut from = start.to_owned();
        loop {
            let query = format!("{}&limit={size}{from}", self.selector());
            let page = self.client.items(self.target(), &query, |item| {
                let entry = self.entry(&String::from_utf8_lossy(item))?;
                listed.extend(entry.map(|entry| (entry.key.clone(), entry)));
                Ok(())
            });
            let metadata = page.await?;
            if metadata.r#continue.is_empty() {
                return Ok((listed, metadata.resource_version));
            }
            from = format!("&continue={}", escaped(&metadata.r#continue));
        }
    }

    fn entry(&self, json: &str) -> Result<Option<Arc<Entry>>, ApiError> {
        let PartialObject { metadata } = serde_json::from_str(json).map_err(garbled)?;
        let unchanged = self
            .store
            .get(&metadata.key())
            .filter(|held| held.version == version(&metadata.resource_version));
        Ok(unchanged.or_else(|| {
            Entry::read(self.store.kind, self.store.features, &metadata, json).map(Arc::new)
        }))
    }
}
