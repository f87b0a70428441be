//! Takes usher's finalizers off where it stops serving, since nothing would release them later.

use super::session::{InstallError, Step, describe};
use crate::{
    cluster::{Client, Target},
    config::features::Features,
    kinds::{self, service},
    object::{Kind, view::Object},
};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// The API server goes on calling a hook for a moment after its registration has changed.
const PATIENCE: Duration = Duration::from_secs(15);

/// In one namespace, or with `""` in all.
pub async fn release(client: &Client, namespace: &str) -> Result<(), InstallError> {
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
            release_one(client, kind, finalizer, object).await?;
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
            Err(error) if [404, 409].contains(&error.code()) => {}
            Err(error) if error.is_passing() && Instant::now() < deadline => {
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

/// Whether objects wait for a manager that is gone, as after `kubectl delete -k`. A manager that
/// runs has its hooks registered.
pub async fn are_stranded(client: &Client) -> Result<bool, InstallError> {
    let hooks = client.all(Kind::MutatingHooks, "", "").await;
    let hooks = hooks.to("list the registrations")?;
    if hooks
        .iter()
        .any(|it| it.to_string().contains(service::DEFAULTING.path))
    {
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
