//! Keeps one store current: list, then watch, for as long as the kind is served. Each has its own back-off.
//!
//! Objects are read as raw JSON, so that a stranger is dropped before it is built and one odd object fails no list.

use super::{
    Cluster,
    client::{ApiError, Client, Target, escaped, garbled, unreachable},
    entry::{Entry, Glance, GlanceMetadata, Key, version},
    store::{Health, Store},
};
use crate::{
    api::{Kind, keys},
    telemetry::metrics::METRICS,
};
use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::{collections::BTreeMap, convert::Infallible, sync::Arc, time::Duration};
use tokio::time::{Instant, sleep, timeout};

const PAGE: usize = 250;
const WATCH_SECONDS: u64 = 290;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMetadata {
    resource_version: String,
    r#continue: String,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

pub struct Watch<'a> {
    pub cluster: &'a Cluster,
    pub client: &'a Client,
    pub store: &'a Store,
}

impl Watch<'_> {
    pub async fn run(self) -> Infallible {
        let (kind, mut served) = (self.store.kind, self.cluster.served.subscribe());
        loop {
            let verdict = if kind.is_custom() { served.borrow_and_update().get(&kind).copied() } else { Some(true) };
            if verdict == Some(false) {
                self.store.clear();
                self.report(Health::NotServed);
            } else if self.store.health() == Health::NotServed {
                self.report(Health::Pending);
            }
            // While discovery has no answer, the list itself will tell.
            let flipped = served
                .wait_for(|served| kind.is_custom() && (served.get(&kind) == Some(&false)) != (verdict == Some(false)));
            tokio::select! {
                _ = flipped => {}
                never = self.follow(), if verdict != Some(false) => match never {},
            }
        }
    }

    fn report(&self, health: Health) {
        let resource = self.store.kind.resource();
        let labels = vec![
            ("resource", resource.clone()),
            ("scope", format!("{}/{}", self.store.namespace, self.store.selector.join(","))),
        ];
        match &health {
            Health::NotServed | Health::Pending => drop(METRICS.watching.remove(&labels)),
            _ => drop(METRICS.watching.get_or_create(&labels).set((health == Health::Synced).into())),
        }
        let was_failing = matches!(self.store.health(), Health::Failing(_));
        if self.store.set_health(health.clone()) {
            match health {
                Health::Failing(why) if !was_failing => tracing::warn!(resource, "{why}"),
                Health::Synced if was_failing => tracing::info!(resource, "the watch has recovered"),
                _ => {}
            }
            self.cluster.health_changed(self.store);
        }
    }

    async fn follow(&self) -> Infallible {
        let (mut pause, mut resume) = (FIRST_PAUSE, None);
        loop {
            let started = Instant::now();
            match self.list_and_watch(&mut resume).await {
                Ok(()) => {}
                // Expired, or from a future that a restored cluster has not reached.
                Err(error) if [410, 504].contains(&error.code()) && resume.take().is_some() => {}
                // A restarting API server may deny a CRD once. To take its word would be to see every object deleted.
                Err(error)
                    if error.code() == 404 && self.cluster.served.borrow().get(&self.store.kind) != Some(&true) =>
                {
                    resume = None;
                    self.store.clear();
                    self.report(Health::NotServed);
                }
                Err(ApiError::Forbidden(advice)) => {
                    self.poll_config().await;
                    self.report(Health::Forbidden(advice));
                }
                Err(error) => self.report(Health::Failing(
                    format!("usher cannot read {}: {error}", self.store.kind.resource()).into(),
                )),
            }
            pause = if started.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { pause };
            sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Admission cannot do without the config, so where it may not be watched it is fetched at each retry.
    async fn poll_config(&self) {
        let target = Target::new(Kind::ConfigMap, &self.store.namespace, keys::CONFIG_MAP);
        if self.store.kind == target.kind
            && let Ok(Some(mut config)) = self.client.get(target).await
        {
            self.cluster.changed(
                target.kind,
                self.store.record(Entry::new(target.kind, &mut config)).as_slice(),
                super::Cause::Listed,
            );
        }
    }

    fn target(&self) -> (Target<'_>, String) {
        (
            Target::new(self.store.kind, &self.store.namespace, ""),
            format!("labelSelector={}", escaped(&self.store.selector.join(","))),
        )
    }

    /// The entry for an object, unless it is a stranger or cannot be read.
    fn read(&self, metadata: &GlanceMetadata, raw: &RawValue) -> Option<Entry> {
        if metadata.is_stranger(self.store.kind) {
            return None;
        }
        let object = serde_json::from_str(raw.get()).inspect_err(|_| {
            tracing::warn!(kind = %self.store.kind, namespace = metadata.namespace, name = metadata.name, "ignoring an object that nests too deeply");
        });
        Some(Entry::new(self.store.kind, &mut object.ok()?))
    }

    async fn list(&self) -> Result<String, ApiError> {
        let ((target, selector), mut listed, mut next) = (self.target(), BTreeMap::new(), String::new());
        loop {
            let body =
                self.client.list(target, &format!("{selector}&limit={PAGE}&continue={}", escaped(&next))).await?;
            let page: Page<'_> = serde_json::from_slice(&body).map_err(garbled)?;
            for raw in page.items.unwrap_or_default() {
                let Glance { metadata } = serde_json::from_str(raw.get()).map_err(garbled)?;
                let key: Key = (metadata.namespace.as_str().into(), metadata.name.as_str().into());
                let unchanged = self.store.get(&key).filter(|held| held.version == version(&metadata.resource_version));
                listed.extend(
                    unchanged
                        .or_else(|| self.read(&metadata, raw).map(Arc::new))
                        .map(|entry| (entry.key.clone(), entry)),
                );
            }
            next = page.metadata.r#continue;
            if next.is_empty() {
                let changes = self.store.replace(listed, version(&page.metadata.resource_version));
                self.cluster.changed(self.store.kind, &changes, super::Cause::Listed);
                return Ok(page.metadata.resource_version);
            }
        }
    }

    /// Returns when the server ends the watch. `resume` is the version to go on from.
    async fn list_and_watch(&self, resume: &mut Option<String>) -> Result<(), ApiError> {
        let from = match resume {
            Some(from) => from,
            None => resume.insert(self.list().await?),
        };
        let (target, selector) = self.target();
        let query = format!(
            "{selector}&allowWatchBookmarks=true&timeoutSeconds={WATCH_SECONDS}&resourceVersion={}",
            escaped(from)
        );
        let mut body = self.client.watch(target, &query).await?;
        self.report(Health::Synced);
        let mut buffer = Vec::new();
        // A connection that died without a word would otherwise be waited on for ever.
        while let Ok(Some(frame)) = timeout(Duration::from_secs(WATCH_SECONDS + 10), body.frame()).await {
            let Ok(data) = frame.map_err(|error| unreachable(&error))?.into_data() else { continue };
            for piece in data.split_inclusive(|byte| *byte == b'\n') {
                buffer.extend_from_slice(piece);
                if piece.ends_with(b"\n") {
                    *from = self.handle(&buffer)?;
                    buffer.clear();
                    buffer.shrink_to(32 << 10);
                }
            }
        }
        Ok(())
    }

    fn handle(&self, line: &[u8]) -> Result<String, ApiError> {
        let event: Event<'_> = serde_json::from_slice(line).map_err(garbled)?;
        if event.r#type == "ERROR" {
            let status: serde_json::Value = serde_json::from_str(event.object.get()).map_err(garbled)?;
            return Err(ApiError::from_status(
                status["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(500),
                &status,
            ));
        }
        let Glance { metadata } = serde_json::from_str(event.object.get()).map_err(garbled)?;
        let key: Key = (metadata.namespace.as_str().into(), metadata.name.as_str().into());
        let at = version(&metadata.resource_version);
        let change = match event.r#type {
            "DELETED" => self.store.observe(&key, at, None),
            "ADDED" | "MODIFIED" if !self.store.holds(&key, at) => {
                self.store.observe(&key, at, self.read(&metadata, event.object))
            }
            _ => None,
        };
        self.store.advance(at);
        self.cluster.changed(self.store.kind, change.as_slice(), super::Cause::Watched);
        Ok(metadata.resource_version)
    }
}
