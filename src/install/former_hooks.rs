//! Moves the mutating hooks from the registration of version 0.1 to today's, whose name sorts
//! before Istio's. At every moment one of the two is in force, and neither is without its CA.

use super::{
    record::Record,
    session::{FIELD_MANAGER, InstallError, MARK, Session, Step},
};
use crate::{
    certificates::names::cluster_name,
    cluster::Target,
    json::Json,
    object::{Kind, view::Registration},
};
use serde_json::Value;

const KIND: Kind = Kind::MutatingWebhookConfiguration;

pub struct FormerHooks(Value);

impl FormerHooks {
    pub async fn find(
        session: &Session<'_>,
        home: &str,
    ) -> Result<Option<FormerHooks>, InstallError> {
        let found = session
            .client
            .get(Target::new(KIND, "", &cluster_name(home)))
            .await;
        let found = found.to("read a registration")?;
        Ok(found
            .filter(|it| it.label(MARK) == Some(home))
            .map(FormerHooks))
    }

    /// Makes the new registration with the former one's CA, and with no rules yet. The CA is
    /// written by a separate update, since the next server-side apply would remove an applied CA.
    pub async fn prepare(
        &self,
        session: &Session<'_>,
        successor: &Value,
    ) -> Result<(), InstallError> {
        let client = session.client;
        let step = "prepare the new registration";
        let former = Registration::of(&self.0).webhooks().first();
        let bundle = former.client_config().ca_bundle().json();
        loop {
            let found = client.get(Target::of(KIND, successor)).await.to(step)?;
            let mut live = match found {
                Some(live) => live,
                None => {
                    let mut idle = successor.clone();
                    idle.each("webhooks")
                        .iter_mut()
                        .for_each(|hook| drop(hook.unset("rules")));
                    let options = format!("fieldManager={FIELD_MANAGER}");
                    client.apply(KIND, &idle, &options).await.to(step)?
                }
            };
            for hook in live.each("webhooks") {
                hook.at("clientConfig")
                    .set_default("caBundle", bundle.clone());
            }
            match client.replace(KIND, &live).await {
                // usher or cert-manager has written it meanwhile.
                Err(error) if error.is_conflict() => {}
                outcome => return outcome.map(drop).to(step),
            }
        }
    }

    /// Deletes the former registration, once the new one is in force.
    pub async fn remove(
        self,
        session: &Session<'_>,
        record: &mut Record,
    ) -> Result<(), InstallError> {
        let live = session.client.get(Target::of(KIND, &self.0)).await;
        if let Some(live) = live.to("read a registration")? {
            session.delete(KIND, &live).await?;
        }
        record.forget(KIND, &self.0);
        Ok(())
    }
}
