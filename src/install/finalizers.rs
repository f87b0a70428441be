//! Removes usher's finalizers from the objects in namespaces that usher stops serving, since
//! nothing would remove them later.

use super::{
    existing::selected_namespaces,
    session::{InstallError, Step, describe},
};
use crate::{
    cluster::{Client, Target},
    config::features::Features,
    json::Json,
    kinds::{self, service},
    object::{Kind, view::Object},
};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// How long a failed patch is retried. The API server goes on calling a hook for a moment after its
/// registration has changed.
const PATIENCE: Duration = Duration::from_secs(15);

/// Takes usher's finalizers off the objects in one namespace, or with `""` in all.
pub async fn release(client: &Client, namespace: &str) -> Result<(), InstallError> {
    release_outside(client, namespace, &[]).await
}

/// Removes usher's finalizers from the objects that no registered manager serves. Returns the names
/// of the registrations whose managers may still serve objects in `namespace`.
pub async fn release_unserved(
    client: &Client,
    namespace: &str,
) -> Result<Vec<String>, InstallError> {
    let mut managers = registered_managers(client).await?;
    let serves_all = |it: &Value| selected_namespaces(it).is_empty();
    managers.retain(|it| {
        namespace.is_empty() || serves_all(it) || selected_namespaces(it).contains(&namespace)
    });
    if !managers.iter().any(serves_all) {
        let served = Vec::from_iter(managers.iter().flat_map(selected_namespaces));
        release_outside(client, namespace, &served).await?;
    }
    Ok(managers.iter().map(|it| it.name().to_owned()).collect())
}

/// Returns the mutating registration of each manager, usher or KServe. A manager that runs has its
/// hooks registered.
async fn registered_managers(client: &Client) -> Result<Vec<Value>, InstallError> {
    let all = client.all(Kind::MutatingWebhookConfiguration, "", "").await;
    let mut all = all.to("list the registrations")?;
    all.retain(|it| it.to_string().contains(service::DEFAULTING.path));
    Ok(all)
}

async fn release_outside(
    client: &Client,
    namespace: &str,
    spared: &[&str],
) -> Result<(), InstallError> {
    for row in kinds::enabled(Features::INSTALLED).rev() {
        let Some(finalizer) = row.finalizer() else {
            continue;
        };
        let kind = row.kind;
        for object in client
            .all(kind, namespace, "")
            .await
            .to(format!("list {}", kind.resource()))?
        {
            if !spared.contains(&object.namespace()) {
                release_one(client, kind, finalizer, object).await?;
            }
        }
    }
    Ok(())
}

async fn release_one(
    client: &Client,
    kind: Kind,
    finalizer: &str,
    mut object: Value,
) -> Result<(), InstallError> {
    let step = format!("release {}", describe(kind, &object));
    let deadline = Instant::now() + PATIENCE;
    loop {
        let held = Object::of(&object);
        if !held.has_finalizer(finalizer) {
            return Ok(());
        }
        let version = held.metadata().resource_version().get();
        let patch = json!({
            "metadata": {"finalizers": held.finalizers_but(finalizer), "resourceVersion": version},
        });
        match client.merge(Target::of(kind, &object), &patch).await {
            Err(error) if error.is_gone() || error.is_conflict() => {}
            Err(error) if error.is_transient() && Instant::now() < deadline => {
                sleep(Duration::from_millis(200)).await
            }
            outcome => return outcome.map(drop).to(&step),
        }
        object = client
            .get(Target::of(kind, &object))
            .await
            .to(&step)?
            .unwrap_or_default();
    }
}

/// Whether some object still has usher's finalizer although no manager is registered, as after
/// `kubectl delete -k`.
pub async fn are_stranded(client: &Client) -> Result<bool, InstallError> {
    if !registered_managers(client).await?.is_empty() {
        return Ok(false);
    }
    for (kind, finalizer) in
        kinds::enabled(Features::INSTALLED).filter_map(|row| Some((row.kind, row.finalizer()?)))
    {
        let all = client
            .all(kind, "", "")
            .await
            .to(format!("list {}", kind.resource()))?;
        if all
            .iter()
            .any(|object| Object::of(object).has_finalizer(finalizer))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
