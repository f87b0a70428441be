//! Running usher in the Deployment of KServe's manager, and giving it back. Only the image changes.

use super::{InstallError, Session, Step, describe};
use crate::{
    api::{Json, Kind},
    cluster::client::Client,
};
use serde_json::Value;

const PREVIOUS_IMAGE: &str = "kserve-usher/previous-image";
const OWN_IMAGE: &str = "kserve-usher/image";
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

pub fn image(deployment: &Value) -> &str {
    deployment["spec"]["template"]["spec"]["containers"].named("manager").map_or("", |manager| manager["image"].text())
}

/// Whether it runs usher. An upgrade of KServe puts its own image back and leaves the record.
pub fn is_taken(deployment: &Value) -> bool {
    let repository =
        |image: &str| image.rsplit('/').next().and_then(|last| last.split([':', '@']).next()).map(str::to_owned);
    deployment.annotation(PREVIOUS_IMAGE).is_some_and(|previous| {
        repository(previous) != repository(image(deployment))
            || deployment.annotation(OWN_IMAGE) == Some(image(deployment))
    })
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
    let (name, taken) = (describe(Kind::Deployment, &deployment), is_taken(&deployment));
    let previous = swap_image(&mut deployment, image)?;
    deployment.at("metadata").at("annotations").set_some(PREVIOUS_IMAGE, (!taken).then_some(previous));
    deployment.at("metadata").at("annotations").set(OWN_IMAGE, image);
    session.client.replace(Kind::Deployment, &deployment).await.to(format!("change the image of {name}"))?;
    let previous = deployment.annotation(PREVIOUS_IMAGE).unwrap_or_default();
    (session.say)(&format!(
        "{name} is rolling out {image}; usher doctor checks it, and usher uninstall puts {previous} back"
    ));
    Ok(())
}

/// Returns whether there was a takeover to undo.
pub async fn give_back(session: &Session<'_>, namespace: Option<&str>) -> Result<bool, InstallError> {
    let meant = |deployment: &Value| {
        is_taken(deployment) && namespace.is_none_or(|namespace| namespace == deployment.namespace())
    };
    let Some(mut deployment) = find(session.client).await?.filter(meant) else { return Ok(false) };
    let [previous, _] = [PREVIOUS_IMAGE, OWN_IMAGE]
        .map(|key| deployment.at("metadata").at("annotations").unset(key).unwrap_or_default());
    let name = describe(Kind::Deployment, &deployment);
    swap_image(&mut deployment, previous.text())?;
    session.client.replace(Kind::Deployment, &deployment).await.to(format!("change the image of {name}"))?;
    (session.say)(&format!("{name} runs {} again", previous.text()));
    Ok(true)
}
