//! Finding the Deployment of KServe's manager, and telling what runs in it.

use super::controller::Controller;
use crate::{
    cluster::Client,
    config::Site,
    go::encoding::parse_bool,
    install::session::{InstallError, Step},
    json::Json,
    object::{Kind, keys, view::Deployment},
};
use serde_json::Value;

pub const PREVIOUS_IMAGE: &str = "kserve-usher/previous-image";
pub const OWN_IMAGE: &str = "kserve-usher/image";
pub const MANAGER: &str = Controller::Main.name();

/// Returns the Deployments of KServe's manager, in one namespace or with `""` in all.
pub async fn managers(client: &Client, namespace: &str) -> Result<Vec<Value>, InstallError> {
    deployments(client, Controller::Main, namespace).await
}

/// Returns the Deployments of one of KServe's controllers, in one namespace or with `""` in all.
pub async fn deployments(
    client: &Client,
    controller: Controller,
    namespace: &str,
) -> Result<Vec<Value>, InstallError> {
    let name = controller.name();
    let mut found: Vec<Value> = Vec::new();
    for query in [
        format!("fieldSelector=metadata.name%3D{name}"),
        format!("labelSelector=control-plane%3D{name}"),
    ] {
        for deployment in client
            .all(Kind::Deployment, namespace, &query)
            .await
            .to("look for KServe's manager")?
        {
            if found
                .iter()
                .all(|known| known.namespace() != deployment.namespace())
            {
                found.push(deployment);
            }
        }
    }
    Ok(found)
}

/// Returns the Deployments of ModelMesh's own controller, in every namespace.
pub async fn mesh_controllers(client: &Client) -> Result<Vec<Value>, InstallError> {
    let query = format!("fieldSelector=metadata.name%3D{}", keys::MESH_CONTROLLER);
    let found = client.all(Kind::Deployment, "", &query).await;
    found.to("look for ModelMesh's controller")
}

/// Picks the only Deployment, or among several the one in the default home namespace. Fails if
/// there are several and none is there.
fn choose(mut candidates: Vec<Value>) -> Result<Option<Value>, InstallError> {
    if candidates.len() < 2 {
        return Ok(candidates.pop());
    }
    match candidates
        .iter()
        .position(|deployment| deployment.namespace() == Site::default().home)
    {
        Some(index) => Ok(Some(candidates.swap_remove(index))),
        None => Err(InstallError::Stopped(format!(
            "KServe's manager is in the namespaces {}; name one with --namespace",
            Vec::from_iter(candidates.iter().map(Json::namespace)).join(" and ")
        ))),
    }
}

/// Returns a controller's Deployment: the one in the named namespace, or with none named, wherever
/// it is.
pub async fn find(
    client: &Client,
    controller: Controller,
    namespace: Option<&str>,
) -> Result<Option<Value>, InstallError> {
    choose(deployments(client, controller, namespace.unwrap_or_default()).await?)
}

/// Finds a controller's Deployment as [`find`] does, but only among those on which a takeover has
/// recorded the previous image.
pub async fn find_marked(
    client: &Client,
    controller: Controller,
    namespace: Option<&str>,
) -> Result<Option<Value>, InstallError> {
    let mut all = deployments(client, controller, namespace.unwrap_or_default()).await?;
    all.retain(|deployment| deployment.annotation(PREVIOUS_IMAGE).is_some());
    choose(all)
}

pub fn image(deployment: &Value) -> &str {
    Deployment::of(deployment)
        .pod()
        .containers()
        .named("manager")
        .map_or("", |manager| manager.image().text())
}

/// Whether a Deployment's pods take the lease before they reconcile.
pub fn elects(deployment: &Value) -> bool {
    let containers = Deployment::of(deployment).pod().containers().iter();
    let mut words = containers.flat_map(|it| it.command().texts().chain(it.args().texts()));
    words.any(|word| {
        let (flag, value) = word.split_once('=').unwrap_or((word, "true"));
        flag.trim_start_matches('-') == "leader-elect" && parse_bool(value) == Some(true)
    })
}

/// Whether a Deployment of KServe's runs usher: the image that a takeover put there, or another
/// version of that image. The takeover's annotations alone do not tell, since an upgrade of KServe
/// leaves them in place while it puts KServe's image back, under any name.
pub fn is_taken(deployment: &Value) -> bool {
    let repository = |image: &str| {
        image
            .rsplit('/')
            .next()
            .and_then(|last| last.split([':', '@']).next())
            .map(str::to_owned)
    };
    let (Some(previous), Some(own)) = (
        deployment.annotation(PREVIOUS_IMAGE),
        deployment.annotation(OWN_IMAGE),
    ) else {
        return false;
    };
    let current = image(deployment);
    current == own
        || (repository(current) == repository(own) && repository(own) != repository(previous))
}

pub fn previous_image(deployment: &Value) -> &str {
    deployment.annotation(PREVIOUS_IMAGE).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_flag_that_elects_is_read_in_each_of_gos_spellings() {
        for (flag, expected) in [
            ("--leader-elect", true),
            ("-leader-elect=T", true),
            ("--leader-elect=false", false),
            ("--leader-elect-later", false),
        ] {
            let pod = json!({"containers": [{"args": [flag]}]});
            let deployment = json!({"spec": {"template": {"spec": pod}}});
            assert_eq!(elects(&deployment), expected, "{flag}");
        }
    }
}
