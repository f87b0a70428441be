//! `--own-certificates`: keeps the shared Secret and the registrations current, and serves what the
//! Secret holds.
//!
//! Every replica does this. Each write carries the `resourceVersion` that was read, so when two
//! replicas race, one wins and the other uses the winner's result.

use super::{
    authority::{
        Bundle, CERTIFICATE_FILE, HOSTS, KEY_FILE, Material, Policy, REGISTRATIONS, SECRET,
        entrust, seconds_left, vouches,
    },
    names::{cluster_name, registration, registration_names, service_host},
    served::Certificate,
};
use crate::{
    cluster::{ApiError, Client, Target, jitter},
    json::Json,
    object::Kind,
};
use serde_json::Value;
use std::{convert::Infallible, sync::Arc, time::Duration};

#[derive(Debug, thiserror::Error)]
enum KeepError {
    #[error("the Secret {SECRET} does not exist; run usher install again")]
    NoSecret,
    #[error(
        "no certificate can be made from the Secret {SECRET}: {0}; empty its data to start afresh"
    )]
    Unusable(#[from] rcgen::Error),
    #[error(
        "the CA in the Secret {SECRET} is missing or damaged, so no certificate can be made; run \
         usher install again"
    )]
    NoAuthority,
    #[error(
        "the Secret {SECRET} holds a certificate that the API server is not known to trust, so \
         the last one stays in use; run usher install again"
    )]
    Untrusted,
    #[error("{0}")]
    Unfit(String),
    #[error(transparent)]
    Call(#[from] ApiError),
}

struct Keeper {
    client: Client,
    home: String,
    /// The install's name, from which the names of its registrations follow.
    registered_as: String,
    policy: Policy,
    certificate: Arc<Certificate>,
    served: String,
    /// The bundle that both registrations are known to hold.
    published: String,
}

pub async fn keep(
    client: Client,
    home: String,
    registered_as: Option<String>,
    policy: Policy,
    certificate: Arc<Certificate>,
) -> Infallible {
    let period = Duration::from_millis((policy.lifetime.unsigned_abs() * 1000 / 24).min(10_000));
    let client = client.within(Duration::from_secs(5));
    let mut keeper = Keeper {
        client,
        registered_as: registered_as.unwrap_or_else(|| cluster_name(&home)),
        home,
        policy,
        certificate,
        served: String::new(),
        published: String::new(),
    };
    let mut reported = String::new();
    loop {
        let problem = match keeper.tend().await {
            Ok(()) => String::new(),
            Err(KeepError::Call(error)) if error.is_conflict() => {
                tokio::time::sleep(Duration::from_millis(20)).await;
                continue;
            }
            Err(error) => error.to_string(),
        };
        if !problem.is_empty() && problem != reported {
            tracing::error!(problem, "cannot keep the certificates current");
        }
        let is_unfinished =
            !problem.is_empty() || (policy.rotates_authority && keeper.published.is_empty());
        reported = problem;
        tokio::time::sleep(jitter::up_to(if is_unfinished {
            period.min(Duration::from_secs(1))
        } else {
            period
        }))
        .await;
    }
}

impl Keeper {
    async fn tend(&mut self) -> Result<(), KeepError> {
        let mut secret = self
            .client
            .get(Target::new(Kind::Secret, &self.home, SECRET))
            .await?
            .ok_or(KeepError::NoSecret)?;
        let stored = Material::of(&secret);
        let hosts = secret
            .annotation(HOSTS)
            .map_or_else(|| service_host(&self.home), str::to_owned);
        let now = jiff::Timestamp::now().as_second();
        let mut material = stored.clone();
        if self.policy.rotates_authority
            && !stored.is_coherent(now)
            && let Ok(registered) = self.registrations(REGISTRATIONS[0]).await
            && let Some(registration) = registered.first()
        {
            material.keep_trusting(registration, now);
        }
        let material = material.advanced(&hosts, self.policy, self.bundle_of(&stored), now)?;
        if material != stored {
            secret.set("data", material.data());
            self.client.replace(Kind::Secret, &secret).await?;
        }
        let published = if self.policy.rotates_authority {
            self.publish(material.bundle()).await
        } else {
            Ok(())
        };
        let leaf = material.get(CERTIFICATE_FILE);
        if material.has_leaf(now) && self.served != leaf {
            if !self.may_switch_to(&material, &published, now) {
                return Err(published
                    .err()
                    .map_or(KeepError::Untrusted, KeepError::Call));
            }
            self.certificate
                .offer(leaf.as_bytes(), material.get(KEY_FILE).as_bytes())
                .map_err(KeepError::Unfit)?;
            self.served = leaf.to_owned();
        }
        if !self.policy.rotates_authority && !material.is_coherent(now) {
            return Err(KeepError::NoAuthority);
        }
        Ok(published?)
    }

    fn bundle_of(&self, material: &Material) -> Bundle {
        if self.published == material.bundle() {
            Bundle::Published
        } else {
            Bundle::Unpublished
        }
    }

    /// Whether the leaf in `material` may replace the served certificate. A certificate that works
    /// gives way only to one that the API server trusts.
    fn may_switch_to(
        &self,
        material: &Material,
        published: &Result<(), ApiError>,
        now: i64,
    ) -> bool {
        if seconds_left(&self.served, now) <= 0 {
            return true;
        }
        if self.policy.rotates_authority {
            let signs = |leaf: &str| vouches(material.get("ca.crt"), leaf, now);
            return published.is_ok()
                || (signs(&self.served) && signs(material.get(CERTIFICATE_FILE)));
        }
        let is_known =
            material.is_from_installer(now) || vouches(&material.authorities(), &self.served, now);
        is_known && vouches(&material.authorities(), material.get(CERTIFICATE_FILE), now)
    }

    /// Returns the install's registrations of this kind that exist, under any of their possible
    /// names.
    async fn registrations(&self, kind: Kind) -> Result<Vec<Value>, ApiError> {
        let mut found = Vec::new();
        // A role lists only the names that its own version of usher uses, so a refusal for one name
        // is not a missing permission.
        for name in registration_names(kind, &self.registered_as) {
            match self.client.read(&Target::new(kind, "", &name).path()).await {
                Err(error) if error.is_forbidden() || error.is_gone() => {}
                outcome => found.push(outcome?),
            }
        }
        if found.is_empty() {
            let name = registration(kind, &self.registered_as);
            found.extend(self.client.get(Target::new(kind, "", &name)).await?);
        }
        Ok(found)
    }

    async fn publish(&mut self, bundle: String) -> Result<(), ApiError> {
        self.published.clear();
        for kind in REGISTRATIONS {
            let registered = self.registrations(kind).await?;
            if registered.is_empty() {
                return Ok(());
            }
            for mut registration in registered {
                if entrust(&mut registration, &bundle) {
                    self.client.replace(kind, &registration).await?;
                    tracing::info!(%kind, "updated the caBundle");
                }
            }
        }
        self.published = bundle;
        Ok(())
    }
}
