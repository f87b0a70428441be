//! `usher uninstall`: removes what carries the install's mark, in an order that leaves nothing stuck.

use super::{
    FIELD_MANAGER, InstallError, MARK, Session, Step,
    authority::REGISTRATIONS,
    describe,
    existing::{Scope, marked},
    manifests::roles::KUBEFLOW_ROLES,
    take_over,
};
use crate::{
    api::{Json, Kind, keys},
    cluster::client::Target,
    config::Site,
    mesh::etcd,
    render::drift::is_of_mesh,
};
use serde_json::{Value, json};

/// The bindings go before the finalizers are released, so that a replica that is still draining cannot put them back.
const RUNNING: &[Kind] = &[Kind::Deployment, Kind::ClusterRoleBinding, Kind::RoleBinding];
/// The roles go last: they say which namespaces were served, which a second attempt needs to know.
const REST: &[Kind] = &[
    Kind::Service,
    Kind::DisruptionBudget,
    Kind::NetworkPolicy,
    Kind::ServiceMonitor,
    Kind::AlertRules,
    Kind::Certificate,
    Kind::Issuer,
    Kind::Secret,
    Kind::ConfigMap,
    Kind::ServiceAccount,
    Kind::Role,
    Kind::ClusterRole,
];
const STOCK: &[Kind] = &[Kind::ServingRuntime, Kind::ClusterServingRuntime, Kind::ClusterStorageContainer];
const SERVED: [Kind; 4] = [Kind::Predictor, Kind::TrainedModel, Kind::InferenceGraph, Kind::InferenceService];

struct Removal<'a> {
    session: &'a Session<'a>,
    home: &'a str,
    purge: bool,
}

pub async fn uninstall(session: &Session<'_>, home: Option<&str>, purge: bool) -> Result<(), InstallError> {
    if take_over::give_back(session, home).await? {
        if purge {
            (session.say)("nothing was purged, since KServe runs the models again");
        }
        return Ok(());
    }
    let default = Site::default().home;
    let home = home.unwrap_or(&default);
    if marked(session.client, home, &[Kind::ServiceAccount])
        .await?
        .iter()
        .any(|(_, account)| account.label(keys::MANAGED_BY) == Some("Helm"))
    {
        return Err(InstallError::Stopped(format!("Helm installed usher in {home}; remove it with helm uninstall")));
    }
    let removal = Removal { session, home, purge };
    let Scope { namespaces: scope, mesh } = removal.scope().await?;
    let mut removed = removal.delete_marked(&REGISTRATIONS).await? + removal.delete_marked(RUNNING).await?;
    for namespace in &scope {
        for kind in SERVED.into_iter().filter(|kind| mesh || *kind != Kind::Predictor) {
            removal.release(kind, namespace).await?;
        }
        if purge && mesh {
            removal.delete_mesh(namespace).await?;
        }
    }
    removal.let_go_of_shared_roles().await?;
    removed += removal.delete_marked(REST).await?;
    if purge {
        removed += removal.delete_marked(STOCK).await? + removal.delete_definitions().await?;
    }
    (session.say)(&match (removed, purge) {
        (0, _) => format!("usher is not installed in the namespace {home}; --namespace names another"),
        (_, true) => format!("usher is gone. The namespace {home} was kept"),
        (_, false) => "warning: running models go on, but new model pods get no storage or credentials until a manager is installed again.\n\
                       The CRDs, the config, the runtimes and your objects were kept; --purge deletes them"
            .to_owned(),
    });
    Ok(())
}

impl Removal<'_> {
    /// After an earlier uninstall the roles are gone. The runtimes then stand in, unless another manager may serve there by now.
    async fn scope(&self) -> Result<Scope, InstallError> {
        let scope = Scope::by_roles(self.session.client, self.home).await?;
        match scope.namespaces.is_empty() && self.purge && !self.others_remain().await? {
            true => Scope::by_runtimes(self.session.client, self.home).await,
            false => Ok(scope),
        }
    }

    /// What ModelMesh mode made that no garbage collector would remove. The user's etcd secret is not among it.
    async fn delete_mesh(&self, namespace: &str) -> Result<(), InstallError> {
        let query = format!("labelSelector={}%3D{}", keys::MANAGED_BY, keys::MESH_CONTROLLER);
        for kind in [Kind::Deployment, Kind::Service, Kind::ConfigMap, Kind::Secret] {
            let is_made = |object: &&Value| match kind {
                Kind::ConfigMap => object.name() == keys::MESH_CONSTRAINTS_MAP,
                Kind::Secret => object["data"][etcd::KEY].is_set() && object.namespace() != self.home,
                _ => is_of_mesh(object),
            };
            for object in self
                .session
                .client
                .all(kind, namespace, &query)
                .await
                .to(format!("list {}", kind.resource()))?
                .iter()
                .filter(is_made)
            {
                self.session.delete(kind, object).await?;
            }
        }
        Ok(())
    }

    async fn delete_marked(&self, kinds: &[Kind]) -> Result<usize, InstallError> {
        let mut all = marked(self.session.client, self.home, kinds).await?;
        all.retain(|(_, object)| self.purge || object.name() != keys::CONFIG_MAP);
        for (kind, object) in &all {
            self.session.delete(*kind, object).await?;
        }
        Ok(all.len())
    }

    /// Takes usher's finalizers off, since nothing would release them later.
    async fn release(&self, kind: Kind, namespace: &str) -> Result<(), InstallError> {
        let client = self.session.client;
        for listed in client.all(kind, namespace, "").await.to(format!("list {}", kind.resource()))? {
            let (step, mut current) = (format!("release {}", describe(kind, &listed)), Some(listed.clone()));
            while let Some(object) = current.take() {
                let held = object["metadata"]["finalizers"].items();
                let others: Vec<_> = held
                    .iter()
                    .filter(|name| ![keys::SERVICE_FINALIZER, keys::TRAINED_MODEL_FINALIZER].contains(&name.text()))
                    .collect();
                let patch = json!({"metadata": {"finalizers": others, "resourceVersion": object["metadata"]["resourceVersion"]}});
                if others.len() < held.len() {
                    match client.merge(Target::of(kind, &object), &patch).await {
                        Err(error) if [404, 409].contains(&error.code()) => {
                            current = client.get(Target::of(kind, &object)).await.to(&step)?
                        }
                        outcome => drop(outcome.to(&step)?),
                    }
                }
            }
            if self.purge {
                self.session.delete(kind, &listed).await?;
            }
        }
        Ok(())
    }

    async fn others_remain(&self) -> Result<bool, InstallError> {
        let query = format!("labelSelector={MARK},{MARK}!%3D{}", self.home);
        let others = self.session.client.all(Kind::ServiceAccount, "", &query).await.to("look for other installs")?;
        Ok(!others.is_empty() || take_over::find(self.session.client).await?.is_some())
    }

    /// On a role that was there before, applying nothing removes just the fields that only the installer set.
    async fn let_go_of_shared_roles(&self) -> Result<(), InstallError> {
        let (kind, client) = (Kind::ClusterRole, self.session.client);
        for name in KUBEFLOW_ROLES {
            let Some(role) = client.get(Target::new(kind, "", name)).await.to("read Kubeflow's roles")? else {
                continue;
            };
            let shared = role.label(MARK).is_none()
                && role["metadata"]["managedFields"].items().iter().any(|entry| entry["manager"] == FIELD_MANAGER);
            if shared && !self.others_remain().await? {
                let nothing =
                    json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": name}});
                client
                    .apply(kind, &nothing, &format!("fieldManager={FIELD_MANAGER}"))
                    .await
                    .to(format!("release {name}"))?;
            }
        }
        Ok(())
    }

    async fn delete_definitions(&self) -> Result<usize, InstallError> {
        if self.others_remain().await? {
            (self.session.say)("the CRDs were kept, since another manager uses them");
            return Ok(0);
        }
        for kind in SERVED {
            let all = self.session.client.all(kind, "", "").await.to(format!("list {}", kind.resource()))?;
            if let Some(other) = all.iter().find(|object| !object.is_terminating()) {
                (self.session.say)(&format!(
                    "the CRDs were kept, since this install did not serve the {}",
                    describe(kind, other)
                ));
                return Ok(0);
            }
        }
        self.delete_marked(&[Kind::Definition]).await
    }
}
