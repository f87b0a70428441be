//! What an earlier run of the installer left, for a later one and for the uninstaller.

use super::{
    InstallError, MARK, Step, cluster_name,
    manifests::{NAME, roles::grants_mesh},
    take_over,
};
use crate::{
    api::{Json, Kind},
    cluster::client::{Client, Target},
};
use serde_json::Value;
use std::collections::BTreeSet;

/// What an install serves.
#[derive(Default)]
pub struct Scope {
    /// With `""` for all. Empty if there is no install.
    pub namespaces: BTreeSet<String>,
    pub mesh: bool,
}

pub async fn marked(client: &Client, home: &str, kinds: &[Kind]) -> Result<Vec<(Kind, Value)>, InstallError> {
    let mut all = Vec::new();
    for kind in kinds {
        let found = client
            .all(*kind, "", &format!("labelSelector={MARK}%3D{home}"))
            .await
            .to(format!("list {}", kind.resource()))?;
        all.extend(found.into_iter().map(|object| (*kind, object)));
    }
    Ok(all)
}

impl Scope {
    fn of<'a>(objects: impl Iterator<Item = &'a Value> + Clone, is_for_mesh: fn(&Value) -> bool) -> Scope {
        Scope {
            mesh: objects.clone().any(is_for_mesh),
            namespaces: objects.map(|object| object.namespace().to_owned()).collect(),
        }
    }

    pub async fn by_roles(client: &Client, home: &str) -> Result<Scope, InstallError> {
        let (roles, name) = (marked(client, home, &[Kind::ClusterRole, Kind::Role]).await?, cluster_name(home));
        Ok(Scope::of(roles.iter().map(|(_, role)| role).filter(|role| role.name() == name), grants_mesh))
    }

    /// The stock runtimes outlive an uninstall.
    pub async fn by_runtimes(client: &Client, home: &str) -> Result<Scope, InstallError> {
        let runtimes = marked(client, home, &[Kind::ClusterServingRuntime, Kind::ServingRuntime]).await?;
        Ok(Scope::of(runtimes.iter().map(|(_, runtime)| runtime), |runtime| runtime["spec"]["multiModel"] == true))
    }
}

/// The image that usher runs now, in its own Deployment or in KServe's.
pub async fn current_image(client: &Client, home: &str) -> Result<Option<String>, InstallError> {
    let own = client.get(Target::new(Kind::Deployment, home, NAME)).await.to("read usher's Deployment")?;
    let deployment = if own.is_some() { own } else { take_over::find(client).await?.filter(take_over::is_taken) };
    Ok(deployment.map(|deployment| take_over::image(&deployment).to_owned()))
}
