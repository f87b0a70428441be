//! Leader election on KServe's lease, by client-go's rules, so that it is safe beside KServe's own
//! manager.
//!
//! Every write names the version that was read, and expiry is counted on this host's clock from
//! when the record was last seen to change. No other host's clock matters.
//!
//! The [`Elector`] has a thread of its own, so that no reconcile can cost the lease. It announces
//! each [`Term`].

use crate::{
    cluster::{ApiError, Client, Target, jitter},
    json::Json,
    object::Kind,
    telemetry::metrics::METRICS,
};
use serde_json::{Value, json};
use std::{convert::Infallible, time::Duration};
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until, timeout_at},
};
use tokio_util::sync::CancellationToken;

pub const NAME: &str = "kserve-controller-manager-leader-lock";
/// The name of the Lease of KServe's controller for LLMInferenceServices.
pub const LLM_NAME: &str = "llminferenceservice-kserve-controller-manager";
/// The Lease's annotation that records the leader's version and identity. A leader that does not
/// write this annotation, such as KServe's manager, leaves the previous value in place.
const SIGNATURE: &str = "kserve-usher/leader";
const DURATION: Duration = Duration::from_secs(15);
/// How long a leader keeps working without renewing the lease. The leader stops well before another
/// replica may take the lease.
const RENEW_DEADLINE: Duration = Duration::from_secs(10);
const PERIOD: Duration = Duration::from_secs(2);

/// An unbroken time as the leader.
#[derive(Clone, Copy)]
pub struct Term {
    began: Instant,
    /// The time at which the reconcilers stop unless the lease is renewed. `during_terms` checks
    /// this time itself, so they stop even if the elector is stalled.
    until: Instant,
}

/// Runs `work` during each term as the leader, and drops it the moment the term is in doubt.
pub async fn during_terms<F>(
    mut terms: watch::Receiver<Option<Term>>,
    work: impl Fn() -> F,
) -> Infallible
where
    F: Future<Output = Infallible>,
{
    let is_on = |term: &Term| term.until > Instant::now();
    while let Ok(Some(first)) = terms
        .wait_for(|term| term.as_ref().is_some_and(is_on))
        .await
        .map(|term| *term)
    {
        let ended = async {
            loop {
                let latest = *terms.borrow_and_update();
                let Some(term) = latest.filter(|term| term.began == first.began && is_on(term))
                else {
                    return;
                };
                if matches!(timeout_at(term.until, terms.changed()).await, Ok(Err(_))) {
                    sleep_until(term.until).await;
                }
            }
        };
        tokio::select! {
            biased;
            () = ended => {}
            never = work() => match never {},
        }
    }
    std::future::pending().await
}

/// The holder of the lease, as the Lease records it.
#[derive(PartialEq)]
pub struct Holder {
    pub pod: String,
    pub is_usher: bool,
    /// The holder's version of usher, if the Lease records it. usher's first release does not.
    pub version: Option<String>,
    pub renewed: Option<jiff::Timestamp>,
}

impl Holder {
    /// Reads a Lease and returns its holder, or `None` if the Lease does not exist or is free.
    pub async fn read(
        client: &Client,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Holder>, ApiError> {
        let lease = client
            .get(Target::new(Kind::Lease, namespace, name))
            .await?;
        Ok(lease.as_ref().and_then(Holder::of))
    }

    fn of(lease: &Value) -> Option<Holder> {
        let spec = &lease["spec"];
        let identity = spec["holderIdentity"].filled()?;
        let (pod, unique) = identity.rsplit_once('_').unwrap_or((identity, ""));
        let signature = lease
            .annotation(SIGNATURE)
            .and_then(|it| it.split_once(' '));
        let signature = signature.filter(|(_, signer)| *signer == identity);
        Some(Holder {
            pod: pod.to_owned(),
            // usher's identity ends in 16 hex digits, where that of KServe's manager has a UUID.
            is_usher: unique.len() == 16 && unique.bytes().all(|it| it.is_ascii_hexdigit()),
            version: signature.map(|(version, _)| version.to_owned()),
            renewed: spec["renewTime"].text().parse().ok(),
        })
    }
}

/// One replica's part in the leader election: it acquires, renews and releases the lease.
pub struct Elector {
    client: Client,
    namespace: String,
    name: &'static str,
    identity: String,
    /// The Lease's `spec` as last read, and the time since which it has not changed.
    seen: Option<(Value, Instant)>,
}

impl Elector {
    pub fn new(client: &Client, namespace: &str, name: &'static str) -> Elector {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "usher".into());
        let unique =
            std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id());
        Elector {
            client: client.within(Duration::from_secs(3)),
            namespace: namespace.to_owned(),
            name,
            identity: format!("{host}_{unique:016x}"),
            seen: None,
        }
    }

    /// Takes part in the election until `stop`, and then hands the lease over. All work must have
    /// ended by then.
    pub async fn campaign(mut self, terms: watch::Sender<Option<Term>>, stop: &CancellationToken) {
        let gauge = METRICS.leader.get_or_create_owned(&[("name", self.name)]);
        let campaign = async {
            loop {
                let acquired = self.acquire().await;
                tracing::info!(identity = self.identity, "this replica leads");
                gauge.set(1);
                self.keep(acquired, &terms).await;
                terms.send_replace(None);
                gauge.set(0);
                tracing::warn!(
                    "the lease could not be renewed; reconciling has stopped, and admission goes on"
                );
            }
        };
        stop.run_until_cancelled(campaign).await;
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
                Err(error) if !(reported || error.is_forbidden() || error.is_conflict()) => {
                    tracing::warn!(%error, "cannot take part in the election; retrying");
                    reported = true;
                }
                _ => {}
            }
            sleep(jitter::at_least(PERIOD)).await;
        }
    }

    /// Renews the lease and announces the term, until another replica holds the lease or a renewal
    /// comes too late.
    async fn keep(&mut self, began: Instant, terms: &watch::Sender<Option<Term>>) {
        let mut renewed = began;
        loop {
            let deadline = renewed + RENEW_DEADLINE;
            terms.send_replace(Some(Term {
                began,
                until: deadline,
            }));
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
        self.client
            .get(Target::new(Kind::Lease, &self.namespace, self.name))
            .await
    }

    /// Takes or renews the lease. Returns `false` if another replica holds it.
    async fn attempt(&mut self) -> Result<bool, ApiError> {
        let stored = self.read().await?;
        let blank = || {
            json!({
                "apiVersion": Kind::Lease.api_version(),
                "kind": "Lease",
                "metadata": {"name": self.name, "namespace": self.namespace},
            })
        };
        let exists = stored.is_some();
        let mut lease = stored.unwrap_or_else(blank);
        let spec = lease.at("spec");
        let since = self
            .seen
            .take()
            .filter(|(seen, _)| seen == spec)
            .map_or_else(Instant::now, |(_, since)| since);
        self.seen = Some((spec.clone(), since));
        let now = jiff::Timestamp::now()
            .strftime("%Y-%m-%dT%H:%M:%S%.6fZ")
            .to_string();
        if spec["holderIdentity"] != self.identity {
            let granted = spec["leaseDurationSeconds"]
                .as_u64()
                .map_or(DURATION, Duration::from_secs);
            if spec["holderIdentity"].filled().is_some() && since.elapsed() < granted {
                return Ok(false);
            }
            let transitions = spec["leaseTransitions"]
                .as_i64()
                .map_or(0, |count| count.saturating_add(1));
            spec.extend_with(&json!({
                "holderIdentity": self.identity,
                "acquireTime": now,
                "leaseTransitions": transitions,
            }));
        }
        spec.extend_with(&json!({"renewTime": now, "leaseDurationSeconds": DURATION.as_secs()}));
        let signature = format!("{} {}", env!("CARGO_PKG_VERSION"), self.identity);
        let annotations = lease.at("metadata").at("annotations");
        annotations.set(SIGNATURE, signature);
        if exists {
            self.client.replace(Kind::Lease, &lease).await
        } else {
            self.client.create(Kind::Lease, &lease).await
        }
        .map(|_| true)
    }

    async fn release(&self) -> Result<(), ApiError> {
        if let Some(mut lease) = self
            .read()
            .await?
            .filter(|lease| lease["spec"]["holderIdentity"] == self.identity)
        {
            lease
                .at("spec")
                .extend_with(&json!({"holderIdentity": "", "leaseDurationSeconds": 1}));
            self.client.replace(Kind::Lease, &lease).await?;
        }
        Ok(())
    }
}
