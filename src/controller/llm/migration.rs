//! Rewrites the objects that are stored as v1alpha1, so that a later CRD may drop that version.

use crate::{
    cluster::{ApiError, Client, Target, jitter},
    json::Json,
    object::Kind,
};
use serde_json::json;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// The time limits of the storage migration of LLMInferenceServices and their configs.
#[derive(Clone, Copy)]
pub struct Migration {
    pub timeout: Duration,
    /// The longest pause between two attempts.
    pub pause: Duration,
}

impl Migration {
    /// Rewrites both LLM kinds in their storage version, and retries until the timeout. Nothing
    /// else waits for the migration, and its failure stops nothing.
    pub async fn run(self, client: &Client) {
        let started = Instant::now();
        for kind in [Kind::LlmService, Kind::LlmConfig] {
            let mut pause = Duration::from_secs(1).min(self.pause);
            while let Err(error) = migrate(kind, client).await {
                let (resource, code) = (kind.resource(), error.code());
                if started.elapsed() > self.timeout {
                    tracing::error!(
                        resource,
                        code,
                        "the storage migration is given up until the next start"
                    );
                    break;
                }
                tracing::warn!(resource, code, "the storage migration failed; retrying");
                sleep(jitter::at_least(pause)).await;
                pause = pause.saturating_mul(2).min(self.pause);
            }
        }
    }
}

async fn migrate(kind: Kind, client: &Client) -> Result<(), ApiError> {
    let resource = kind.resource();
    let Some(mut definition) = client.get(Target::new(Kind::Crd, "", &resource)).await? else {
        return Ok(());
    };
    let mut versions = definition["spec"]["versions"].items().iter();
    let stored = versions.find(|version| version["storage"] == true);
    let stored = json!([stored.map(|version| &version["name"])]);
    if definition["status"]["storedVersions"] == stored {
        return Ok(());
    }
    // An object whose write is refused does not keep the others from being rewritten.
    let mut outcome = Ok(());
    for object in client.all(kind, "", "").await? {
        match client.merge(Target::of(kind, &object), &json!({})).await {
            Err(error) if !error.is_gone() => {
                let (namespace, name) = (object.namespace(), object.name());
                tracing::warn!(%kind, namespace, name, code = error.code(), "cannot be rewritten");
                outcome = Err(error);
            }
            _ => {}
        }
    }
    outcome?;
    definition.at("status").set("storedVersions", stored);
    client.replace_status(Kind::Crd, &definition).await?;
    tracing::info!(resource, "every object is stored in the newest version");
    Ok(())
}
