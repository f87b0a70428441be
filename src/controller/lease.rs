//! Leader election on KServe's lease, by client-go's rules, so that it is safe beside KServe's own manager.
//!
//! Every write names the version that was read, and expiry is counted on this host's clock from when the record was
//! last seen to change. No other host's clock matters.

use crate::{
    api::{Json, Kind},
    cluster::client::{ApiError, Client, Target},
    telemetry::metrics::METRICS,
};
use serde_json::{Value, json};
use std::{convert::Infallible, time::Duration};
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

pub const NAME: &str = "kserve-controller-manager-leader-lock";
const DURATION: Duration = Duration::from_secs(15);
/// A leader that has not renewed for this long stops, well before another may start.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const PERIOD: Duration = Duration::from_secs(2);

pub struct Elector {
    client: Client,
    namespace: String,
    identity: String,
    /// The record as last read, and since when it has been so.
    seen: Option<(Value, Instant)>,
}

impl Elector {
    pub fn new(client: &Client, namespace: &str) -> Elector {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "usher".into());
        let unique = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id());
        Elector {
            client: client.within(Duration::from_secs(4)),
            namespace: namespace.to_owned(),
            identity: format!("{host}_{unique:016x}"),
            seen: None,
        }
    }

    /// Runs `work` whenever this replica leads, and drops it the moment that is in doubt. Hands the lease over on `stop`.
    pub async fn lead<F: Future<Output = Infallible>>(mut self, work: impl Fn() -> F, stop: &CancellationToken) {
        let gauge = METRICS.leader.get_or_create_owned(&[("name", NAME)]);
        let terms = async {
            loop {
                let acquired = self.acquire().await;
                tracing::info!(identity = self.identity, "this replica leads");
                gauge.set(1);
                tokio::select! {
                    biased;
                    () = self.keep(acquired) => {}
                    never = work() => match never {},
                }
                gauge.set(0);
                tracing::warn!("the lease could not be renewed; reconciling has stopped, and admission goes on");
            }
        };
        stop.run_until_cancelled(terms).await;
        gauge.set(0);
        if let Err(error) = self.release().await {
            tracing::warn!(%error, "the lease could not be handed over, and will expire instead");
        }
    }

    async fn acquire(&mut self) -> Instant {
        let mut reported = false;
        loop {
            let started = Instant::now();
            match self.attempt().await {
                Ok(true) => return started,
                Err(error) if !reported && ![403, 409].contains(&error.code()) => {
                    tracing::warn!(%error, "cannot take part in the election; retrying");
                    reported = true;
                }
                _ => {}
            }
            sleep(PERIOD).await;
        }
    }

    /// Returns when the lease is another's, or has not been renewed in time.
    async fn keep(&mut self, mut renewed: Instant) {
        loop {
            let deadline = renewed + RENEW_DEADLINE;
            sleep_until(deadline.min(Instant::now() + PERIOD)).await;
            let started = Instant::now();
            if started >= deadline {
                return;
            }
            match timeout_at(deadline, self.attempt()).await {
                Ok(Ok(true)) => renewed = started,
                Ok(Err(_)) => {}
                Ok(Ok(false)) | Err(_) => return,
            }
        }
    }

    async fn read(&self) -> Result<Option<Value>, ApiError> {
        self.client.get(Target::new(Kind::Lease, &self.namespace, NAME)).await
    }

    /// Takes or renews the lease. False if another holds it.
    async fn attempt(&mut self) -> Result<bool, ApiError> {
        let stored = self.read().await?;
        let blank = || json!({"apiVersion": Kind::Lease.api_version(), "kind": "Lease", "metadata": {"name": NAME, "namespace": self.namespace}});
        let (exists, mut lease) = (stored.is_some(), stored.unwrap_or_else(blank));
        let spec = lease.at("spec");
        let since = self.seen.take().filter(|(seen, _)| seen == spec).map_or_else(Instant::now, |(_, since)| since);
        self.seen = Some((spec.clone(), since));
        let now = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S%.6fZ").to_string();
        if spec["holderIdentity"] != self.identity {
            let granted = spec["leaseDurationSeconds"].as_u64().map_or(DURATION, Duration::from_secs);
            if spec["holderIdentity"].filled().is_some() && since.elapsed() < granted {
                return Ok(false);
            }
            let transitions = spec["leaseTransitions"].as_i64().map_or(0, |count| count.saturating_add(1));
            spec.extend_with(
                &json!({"holderIdentity": self.identity, "acquireTime": now, "leaseTransitions": transitions}),
            );
        }
        spec.extend_with(&json!({"renewTime": now, "leaseDurationSeconds": DURATION.as_secs()}));
        if exists {
            self.client.replace(Kind::Lease, &lease).await
        } else {
            self.client.create(Kind::Lease, &lease).await
        }
        .map(|_| true)
    }

    async fn release(&self) -> Result<(), ApiError> {
        if let Some(mut lease) = self.read().await?.filter(|lease| lease["spec"]["holderIdentity"] == self.identity) {
            lease.at("spec").extend_with(&json!({"holderIdentity": "", "leaseDurationSeconds": 1}));
            self.client.replace(Kind::Lease, &lease).await?;
        }
        Ok(())
    }
}
