//! `--own-certificates`: keeps the shared Secret and the registrations current, and serves what the Secret holds.
//!
//! Every replica does this. A write names the version that was read, so of two that race one wins and the other takes its result.

use super::certificate::Certificate;
use crate::{
    api::{Json, Kind},
    cluster::client::{ApiError, Client, Target},
    install::{
        authority::{CERTIFICATE_FILE, HOSTS, KEY_FILE, Material, Policy, REGISTRATIONS, SECRET, entrust},
        cluster_name,
        manifests::service_host,
    },
};
use std::{convert::Infallible, sync::Arc, time::Duration};

#[derive(Debug, thiserror::Error)]
enum KeepError {
    #[error("the Secret {SECRET} does not exist; run usher install again")]
    NoSecret,
    #[error("no certificate can be made from the Secret {SECRET}: {0}; empty its data to start afresh")]
    Unusable(#[from] rcgen::Error),
    #[error("{0}")]
    Unfit(String),
    #[error(transparent)]
    Call(#[from] ApiError),
}

struct Keeper {
    client: Client,
    home: String,
    policy: Policy,
    certificate: Arc<Certificate>,
    served: String,
    /// The bundle that both registrations are known to hold.
    published: String,
}

pub async fn keep(client: Client, home: String, policy: Policy, certificate: Arc<Certificate>) -> Infallible {
    let period = Duration::from_millis((policy.lifetime.unsigned_abs() * 1000 / 24).min(10_000));
    let client = client.within(Duration::from_secs(5));
    let mut keeper = Keeper { client, home, policy, certificate, served: String::new(), published: String::new() };
    let mut reported = String::new();
    loop {
        let problem = match keeper.tend().await {
            Ok(()) => String::new(),
            Err(KeepError::Call(error)) if error.code() == 409 => {
                tokio::time::sleep(Duration::from_millis(20)).await;
                continue;
            }
            Err(error) => error.to_string(),
        };
        if !problem.is_empty() && problem != reported {
            tracing::error!(problem, "cannot keep the certificates current");
        }
        let unsettled = !problem.is_empty() || (policy.rotates_authority && keeper.published.is_empty());
        reported = problem;
        tokio::time::sleep(if unsettled { period.min(Duration::from_secs(1)) } else { period }).await;
    }
}

impl Keeper {
    async fn tend(&mut self) -> Result<(), KeepError> {
        let mut secret =
            self.client.get(Target::new(Kind::Secret, &self.home, SECRET)).await?.ok_or(KeepError::NoSecret)?;
        let (stored, hosts) =
            (Material::of(&secret), secret.annotation(HOSTS).map_or_else(|| service_host(&self.home), str::to_owned));
        let material = stored.advanced(
            &hosts,
            self.policy,
            self.published == stored.bundle(),
            jiff::Timestamp::now().as_second(),
        )?;
        if material != stored {
            secret.set("data", material.data());
            self.client.replace(Kind::Secret, &secret).await?;
        }
        // Trust first, but a registration that cannot be updated is no reason to serve an expiring certificate.
        let published = if self.policy.rotates_authority { self.publish(material.bundle()).await } else { Ok(()) };
        if self.served != material.get(CERTIFICATE_FILE) {
            self.certificate
                .offer(material.get(CERTIFICATE_FILE).as_bytes(), material.get(KEY_FILE).as_bytes())
                .map_err(KeepError::Unfit)?;
            self.served = material.get(CERTIFICATE_FILE).to_owned();
        }
        Ok(published?)
    }

    async fn publish(&mut self, bundle: String) -> Result<(), ApiError> {
        self.published.clear();
        for kind in REGISTRATIONS {
            let Some(mut registration) = self.client.get(Target::new(kind, "", &cluster_name(&self.home))).await?
            else {
                return Ok(());
            };
            if entrust(&mut registration, &bundle) {
                self.client.replace(kind, &registration).await?;
                tracing::info!(%kind, "updated the caBundle");
            }
        }
        self.published = bundle;
        Ok(())
    }
}
