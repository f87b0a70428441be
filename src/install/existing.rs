//! Reads what an earlier install left in the cluster, for a later install and for an uninstall.

use super::{
    manifests::{grants::grants_mesh, options::Options},
    session::{FIELD_MANAGER, InstallError, MARK, Step},
    take_over,
};
use crate::{
    certificates::names::{NAME, cluster_name, registration_names},
    cluster::{Client, Target},
    config::features::Features,
    json::Json,
    object::{Kind, view::Deployment},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// What an install serves.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Scope {
    /// The served namespaces, where `""` stands for all. The set is empty if there is no install.
    pub namespaces: BTreeSet<String>,
    #[serde(flatten)]
    pub features: Features,
}

pub async fn marked(
    client: &Client,
    home: &str,
    kinds: &[Kind],
) -> Result<Vec<(Kind, Value)>, InstallError> {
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
    pub fn of(options: &Options) -> Scope {
        let everywhere = options.is_cluster_scoped().then(String::new);
        Scope {
            namespaces: options
                .namespaces
                .iter()
                .cloned()
                .chain(everywhere)
                .collect(),
            features: options.features,
        }
    }

    /// Whether the install serves a namespace. Pass `""` for a cluster-scoped object.
    pub fn covers(&self, namespace: &str) -> bool {
        self.namespaces.contains("") || self.namespaces.contains(namespace)
    }

    /// Works out an install's scope from its ClusterRole, or from the namespaces of its Roles. A
    /// Role may have been copied, so its namespace must also be selected by the install's mutating
    /// registration, if that still exists.
    pub async fn by_roles(client: &Client, home: &str) -> Result<Scope, InstallError> {
        let name = cluster_name(home);
        let mut roles = marked(client, home, &[Kind::ClusterRole, Kind::Role]).await?;
        roles.retain(|(_, role)| role.name() == name);
        if let Some(registration) = registrations(client, Kind::MutatingWebhookConfiguration, home)
            .await?
            .first()
        {
            let selected = selected_namespaces(registration);
            roles.retain(|(_, role)| selected.is_empty() || selected.contains(&role.namespace()));
        }
        Ok(Scope {
            features: Features::with_mesh(roles.iter().any(|(_, role)| grants_mesh(role))),
            namespaces: roles
                .iter()
                .map(|(_, role)| role.namespace().to_owned())
                .collect(),
        })
    }
}

/// Returns an install's webhook registrations of one kind, under any of their names.
pub async fn registrations(
    client: &Client,
    kind: Kind,
    home: &str,
) -> Result<Vec<Value>, InstallError> {
    let mut all = Vec::new();
    for name in registration_names(kind, &cluster_name(home)) {
        let found = client.get(Target::new(kind, "", &name)).await;
        all.extend(found.to("read a registration")?);
    }
    Ok(all)
}

/// Returns the namespaces that a registration of usher's is limited to: none in cluster scope.
pub fn selected_namespaces(registration: &Value) -> Vec<&str> {
    let terms = registration["webhooks"][0]["namespaceSelector"]["matchExpressions"]
        .items()
        .iter();
    terms
        .filter(|term| term["operator"] == "In")
        .flat_map(|term| term["values"].items())
        .map(Json::text)
        .collect()
}

/// Reads usher's own Deployment, if there is one, as two sets of values: its image, and the
/// replicas and resources that other field managers have set.
pub async fn running(client: &Client, home: &str) -> Result<Option<[Value; 2]>, InstallError> {
    let own = client.get(Target::new(Kind::Deployment, home, NAME)).await;
    let Some(own) = own.to("read usher's Deployment")? else {
        return Ok(None);
    };
    let managers = own["metadata"]["managedFields"].items().iter();
    let others = managers.filter(|it| it["manager"] != FIELD_MANAGER);
    let fields = String::from_iter(others.map(|it| it["fieldsV1"]["f:spec"].to_string()));
    let view = Deployment::of(&own);
    let mut tuned = json!({});
    if fields.contains("\"f:replicas\"") {
        tuned.set_some(
            "replicas",
            view.spec().replicas().get().filter(|count| *count > 0),
        );
    }
    if fields.contains("\"f:resources\"") {
        tuned.set_some(
            "resources",
            view.pod().containers().first().resources().json().clone(),
        );
    }
    Ok(Some([json!({"image": take_over::image(&own)}), tuned]))
}
