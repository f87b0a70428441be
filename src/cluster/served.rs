//! Keeps asking which custom kinds are served, since CRDs come and go.

use super::{
    cache::Cluster,
    client::Client,
    discovery::{self, Discovery, Served},
    jitter, knative_settings,
    watched::{for_admission, for_reconciling},
};
use crate::{facts::Catalog, object::Kind, telemetry::metrics::METRICS};
use std::{convert::Infallible, sync::atomic::Ordering, time::Duration};
use tokio::time::Instant;

/// The pause between two rounds of discovery. It is multiplied by the number of API calls that the
/// last round took.
pub const DISCOVERY_PERIOD: Duration = Duration::from_secs(5);

impl Cluster {
    /// Keeps asking which custom kinds are served, and keeps the copies of Knative's ConfigMaps
    /// fresh.
    pub async fn discover(&self, client: &Client) -> Infallible {
        let client = client.within(Duration::from_secs(5));
        let mut previous = Served::new();
        let kinds = [
            for_admission(self.features),
            &for_reconciling(self.features),
        ]
        .concat();
        let mut discovery = Discovery::default();
        let mut next_settings = Instant::now();
        loop {
            let answer = discovery.ask(&client, &kinds).await.unwrap_or_default();
            let mut served = self.served.borrow().clone();
            // A restarting API server may deny a CRD once, so a kind is lost only after two such
            // answers in a row.
            served.extend(
                answer
                    .iter()
                    .filter(|(kind, found)| {
                        **found || !served.contains_key(kind) || previous.get(kind) == Some(&false)
                    })
                    .collect::<Vec<_>>(),
            );
            if served != *self.served.borrow() {
                let minor = discovery::kubernetes_minor(&client).await;
                self.announce(served, minor);
            }
            if answer.get(&Kind::KnativeService) == Some(&true) && Instant::now() >= next_settings {
                self.read_knative_settings(&client).await;
                next_settings = Instant::now() + knative_settings::PERIOD;
            }
            self.discovered.store(true, Ordering::Relaxed);
            previous = answer;
            tokio::time::sleep(jitter::at_least(
                DISCOVERY_PERIOD * (1 + discovery.further_calls),
            ))
            .await;
        }
    }

    /// Returns once discovery has found the kind.
    pub async fn until_served(&self, kind: Kind) {
        let mut served = self.served.subscribe();
        drop(served.wait_for(|all| all.get(&kind) == Some(&true)).await);
    }

    fn announce(&self, served: Served, kubernetes_minor: Option<u32>) {
        for (kind, found) in served
            .iter()
            .filter(|(kind, found)| self.served.borrow().get(kind) != Some(found))
        {
            METRICS
                .served
                .get_or_create(&vec![("resource", kind.resource())])
                .set((*found).into());
            tracing::info!(resource = kind.resource(), served = found, "discovered");
        }
        self.catalog.rcu(|catalog| Catalog {
            served: served.clone(),
            kubernetes_minor,
            ..Catalog::clone(catalog)
        });
        self.served.send_replace(served);
        self.tell(|listener| listener.everything_changed(self));
    }
}
