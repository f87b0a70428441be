//! Running usher in the Deployment of KServe's manager, and giving it back. Only the image changes.

use super::{InstallError, Session, Step, describe};
use crate::{
    api::{Json, Kind},
    cluster::client::Client,
};
use serde_json::Value;

pub const PREVIOUS_IMAGE: &str = "kserve-usher/previous-image";
const MANAGER: &str = "kserve-controller-manager";

/// The Deployment of KServe's manager, in whichever namespace.
pub async fn find(client: &Client) -> Result<Option<Value>, InstallError> {
    let mut found = client
        .all(Kind::Deployment, "", &format!("fieldSelector=metadata.name%3D{MANAGER}"))
        .await
        .to("look for KServe's manager")?;
    if found.is_empty() {
        let labelled = client
            .all(Kind::Deployment, "", &format!("labelSelector=control-plane%3D{MANAGER}"))
            .await
            .to("look for KServe's manager")?;
        found.extend(labelled);
    }
    Ok(found.into_iter().next())
}

/// Sets the image of the manager's container, and returns the one it had.
fn swap_image(deployment: &mut Value, image: &str) -> Result<String, InstallError> {
    let name = describe(Kind::Deployment, deployment);
    let container = deployment.at("spec").at("template").at("spec").named_mut("containers", "manager");
    let container = container.ok_or_else(|| {
        InstallError::Stopped(format!("{name} has no container named manager; set its image by hand"))
    })?;
    Ok(std::mem::replace(container.at("image"), image.into()).text().to_owned())
}

pub async fn take(session: &Session<'_>, image: &str) -> Result<(), InstallError> {
    let missing = || InstallError::Stopped("KServe's manager is not installed; run this without --take-over".into());
    let mut deployment = find(session.client).await?.ok_or_else(missing)?;
    let (name, previous) = (describe(Kind::Deployment, &deployment), swap_image(&mut deployment, image)?);
    deployment.at("metadata").at("annotations").set_default(PREVIOUS_IMAGE, previous);
    session.client.replace(Kind::Deployment, &deployment).await.to(format!("change the image of {name}"))?;
    let previous = deployment.annotation(PREVIOUS_IMAGE).unwrap_or_default();
    (session.say)(&format!("{name} now runs {image}; usher uninstall puts {previous} back"));
    Ok(())
}

/// Returns whether there was a takeover to undo.
pub async fn give_back(session: &Session<'_>) -> Result<bool, InstallError> {
    let Some(mut deployment) = find(session.client).await? else { return Ok(false) };
    let Some(previous) = deployment.at("metadata").at("annotations").unset(PREVIOUS_IMAGE) else { return Ok(false) };
    let name = describe(Kind::Deployment, &deployment);
    swap_image(&mut deployment, previous.text())?;
    session.client.replace(Kind::Deployment, &deployment).await.to(format!("change the image of {name}"))?;
    (session.say)(&format!("{name} runs {} again", previous.text()));
    Ok(true)
}
