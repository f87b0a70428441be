//! Finds what `--purge` deletes beyond a plain uninstall: the objects in the install's recorded
//! scope, unless another manager serves them by now.

use super::{
    existing::Scope,
    manifests::certificates::ISSUED,
    record::Record,
    session::{InstallError, MARK, Step, describe},
    take_over::{self, Controller},
};
use crate::{
    certificates::names::NAME,
    cluster::{Client, Target},
    config::features::Features,
    json::Json,
    kinds::{self, mesh::etcd},
    object::{
        Kind, keys,
        view::{Deployment, KeyValues, Object},
    },
    plan::drift::is_of_mesh,
};
use serde_json::Value;
use std::collections::HashSet;

/// The other managers of KServe's kinds in the cluster, besides this install.
pub struct Others {
    /// The name, for messages, of a Deployment of KServe's manager or of ModelMesh's controller.
    /// Such a manager has no recorded scope, so it may use any object.
    pub foreign: Option<String>,
    /// The name, for messages, of the Deployment of KServe's LLM controller. Of this install's
    /// objects, that controller reads only the config.
    pub of_llm: Option<String>,
    installs: Vec<Scope>,
}

impl Others {
    pub async fn find(client: &Client, home: &str) -> Result<Others, InstallError> {
        let mut managers = take_over::managers(client, "").await?;
        let found = take_over::mesh_controllers(client).await?;
        managers.extend(
            found
                .into_iter()
                .filter(|controller| !Deployment::of(controller).is_scaled_to_zero()),
        );
        let query =
            format!("labelSelector={MARK},{MARK}!%3D{home}&fieldSelector=metadata.name%3D{NAME}");
        let mut installs = Vec::new();
        for account in client
            .all(Kind::ServiceAccount, "", &query)
            .await
            .to("look for other installs")?
        {
            installs.push(
                Record::of(client, account.label(MARK).unwrap_or_default())
                    .await?
                    .scope,
            );
        }
        let of_llm = take_over::deployments(client, Controller::Llm, "").await?;
        Ok(Others {
            of_llm: of_llm.first().map(|it| describe(Kind::Deployment, it)),
            foreign: managers
                .first()
                .map(|manager| describe(Kind::Deployment, manager)),
            installs,
        })
    }

    pub fn exist(&self) -> bool {
        self.foreign.is_some() || !self.installs.is_empty()
    }

    /// Whether another manager may serve a namespace. An install of unknown scope may serve any.
    pub fn serve(&self, namespace: &str) -> bool {
        self.foreign.is_some()
            || self
                .installs
                .iter()
                .any(|scope| scope.namespaces.is_empty() || scope.covers(namespace))
    }
}

/// Returns the users' objects in a scope, and what ModelMesh mode made there that no garbage
/// collector would remove.
pub async fn served(
    client: &Client,
    home: &str,
    scope: &Scope,
) -> Result<Vec<(Kind, Value)>, InstallError> {
    let mut all = Vec::new();
    let mut add = async |kind: Kind, namespace: &str, query: &str| {
        let found = client
            .all(kind, namespace, query)
            .await
            .to(format!("list {}", kind.resource()))?;
        let is_meant = |object: &Value| match kind {
            Kind::ConfigMap => object.name() == keys::MESH_CONSTRAINTS_MAP,
            // The etcd Secret in the home namespace is the user's own, and not a copy.
            Kind::Secret => {
                KeyValues::of(object).data().get(etcd::KEY).is_set() && object.namespace() != home
            }
            Kind::Deployment | Kind::Service => is_of_mesh(object),
            _ => true,
        };
        all.extend(
            found
                .into_iter()
                .filter(is_meant)
                .map(|object| (kind, object)),
        );
        Ok::<_, InstallError>(())
    };
    let of_mesh = format!(
        "labelSelector={}%3D{}",
        keys::MANAGED_BY,
        keys::MESH_CONTROLLER
    );
    for namespace in &scope.namespaces {
        for kind in kinds::reconciled(scope.features).rev() {
            add(kind, namespace, "").await?;
        }
        if scope.features.mesh {
            for kind in [
                Kind::Deployment,
                Kind::Service,
                Kind::ConfigMap,
                Kind::Secret,
            ] {
                add(kind, namespace, &of_mesh).await?;
            }
        }
    }
    Ok(all)
}

/// Returns the Secrets that cert-manager made for the install's Certificates, and would leave
/// behind when those are deleted.
pub async fn issued_secrets(
    client: &Client,
    home: &str,
) -> Result<Vec<(Kind, Value)>, InstallError> {
    let mut all = Vec::new();
    for (certificate, secret) in ISSUED {
        let found = client.get(Target::new(Kind::Secret, home, secret)).await;
        let found = found.to(format!("read the Secret {secret}"))?;
        let is_issued =
            |it: &Value| it.annotation("cert-manager.io/certificate-name") == Some(certificate);
        all.extend(found.filter(is_issued).map(|it| (Kind::Secret, it)));
    }
    Ok(all)
}

fn uid(object: &Value) -> &str {
    Object::of(object).metadata().uid().text()
}

/// Describes an object that deleting the CRDs would take along, if there is one that is neither in
/// `doomed` nor being deleted already.
pub async fn survivor(
    client: &Client,
    doomed: &[(Kind, Value)],
) -> Result<Option<String>, InstallError> {
    let doomed: HashSet<&str> = doomed.iter().map(|(_, object)| uid(object)).collect();
    for kind in kinds::defined(Features::INSTALLED) {
        let all = client
            .all(kind, "", "")
            .await
            .to(format!("list {}", kind.resource()))?;
        if let Some(other) = all
            .iter()
            .find(|one| !one.is_terminating() && !doomed.contains(uid(one)))
        {
            return Ok(Some(describe(kind, other)));
        }
    }
    Ok(None)
}

/// Returns the children whose parents' CRDs are among `definitions`. The garbage collector may not
/// have got to them yet, and once a CRD is gone it never will.
pub async fn orphans(
    client: &Client,
    definitions: &[Value],
) -> Result<Vec<(Kind, Value)>, InstallError> {
    let is_going = |kind: Kind| definitions.iter().any(|it| it.name() == kind.resource());
    let is_orphan = |child: &Value| {
        let parent = Object::of(child).controller();
        parent.is_some_and(|it| Kind::of(it.json()).is_some_and(is_going))
    };
    let mut all = Vec::new();
    for kind in [kinds::children(Features::INSTALLED), vec![Kind::ConfigMap]].concat() {
        let found = client.all(kind, "", "").await;
        let found = found.to(format!("list {}", kind.resource()))?;
        all.extend(found.into_iter().filter(is_orphan).map(|it| (kind, it)));
    }
    Ok(all)
}
