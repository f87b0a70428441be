//! `usher uninstall`: works out from the install's record what is to go, so that it can be shown
//! before it is done.

use super::{
    compare::is_stock,
    existing::marked,
    finalizers,
    manifests::{self, team_roles::KUBEFLOW_ROLES},
    purge::{self, Others},
    record::{Record, is_record},
    session::{FIELD_MANAGER, InstallError, MARK, Session, Step, describe},
    take_over::{self, Controller},
};
use crate::{
    certificates::authority::REGISTRATIONS,
    cluster::{Client, Target},
    config::Site,
    json::Json,
    object::{Kind, keys},
};
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Only the manager goes. The models, the CRDs, the config and the runtimes stay.
    Manager,
    Purge,
}

#[derive(Default)]
pub struct Removal {
    home: String,
    purge: bool,
    record: Record,
    /// The Deployment of KServe's manager, if usher has taken it over. The uninstall then only
    /// gives KServe's Deployments back.
    taken: Option<Value>,
    /// The Deployment of KServe's LLM controller, if usher has taken it over. That can be so
    /// whether usher was installed on its own or took over KServe's manager.
    taken_llm: Option<Value>,
    /// Whether a service would lose TLS, or move to another gateway or ingress class, once KServe
    /// runs again.
    pub needs_force: bool,
    /// The registrations, the Deployment and the bindings. They are deleted before the finalizers
    /// are removed, so that a replica that is still draining cannot put the finalizers back.
    running: Vec<(Kind, Value)>,
    released: BTreeSet<String>,
    /// The names of Kubeflow's ClusterRoles that the installer did not make, but set fields in.
    /// The uninstall removes those fields and keeps the roles.
    shared_roles: Vec<&'static str>,
    rest: Vec<(Kind, Value)>,
    definitions: Vec<Value>,
    /// Notes on what the user may not expect: what stays and why, or what KServe would drop.
    left: Vec<String>,
}

impl Removal {
    /// Works out what an uninstall would remove, and writes nothing.
    pub async fn plan(
        client: &Client,
        namespace: Option<&str>,
        extent: Extent,
    ) -> Result<Removal, InstallError> {
        let purge = extent == Extent::Purge;
        let home = namespace.map_or(Site::default().home, str::to_owned);
        let mut removal = Removal {
            record: Record::of(client, &home).await?,
            home,
            purge,
            ..Removal::default()
        };
        let marked_llm = take_over::find_marked(client, Controller::Llm, namespace).await?;
        removal.taken_llm = marked_llm.filter(take_over::is_taken);
        let is_installed = !removal.record.is_blank() && !removal.record.removed;
        let place = is_installed.then_some(&*removal.home).or(namespace);
        if let Some(manager) = take_over::find_marked(client, Controller::Main, place).await? {
            if take_over::is_taken(&manager) {
                removal.left.extend(
                    purge.then(|| {
                        "nothing is purged, since KServe runs the models again".to_owned()
                    }),
                );
                let losses = take_over::foresee(client, &manager).await?;
                removal.left.extend(losses.lines);
                return Ok(Removal {
                    needs_force: losses.is_grave,
                    taken: Some(manager),
                    ..removal
                });
            }
            let name = describe(Kind::Deployment, &manager);
            removal.left.push(format!(
                "{name} is left as it is: it runs {}, which is not usher",
                take_over::image(&manager)
            ));
        }
        let others = Others::find(client, &removal.home).await?;
        if purge {
            removal.rest = purge::served(client, &removal.home, &removal.record.scope).await?;
            removal
                .rest
                .retain(|(_, object)| !others.serve(object.namespace()));
        }
        if is_installed || !removal.rest.is_empty() {
            removal.released = removal.record.scope.namespaces.clone();
        } else if removal.record.is_blank()
            && !others.exist()
            && finalizers::are_stranded(client).await?
        {
            removal.released.insert(String::new());
        }
        removal.sort_out(
            marked(client, &removal.home, manifests::KINDS).await?,
            &others,
        )?;
        if !others.exist() {
            removal.shared_roles = shared_roles(client).await?;
        }
        if purge {
            removal.add_issued_secrets(client).await?;
            removal.explain_purge(client, &others).await?;
        }
        Ok(removal)
    }

    /// Adds the Secrets that cert-manager issued to what is deleted. They come after their
    /// Certificates, or cert-manager would make them again.
    async fn add_issued_secrets(&mut self, client: &Client) -> Result<(), InstallError> {
        if !self.record.is_blank() {
            self.rest
                .extend(purge::issued_secrets(client, &self.home).await?);
        }
        Ok(())
    }

    /// Decides for each object with the install's label whether it is deleted, and in which phase.
    fn sort_out(
        &mut self,
        marked: Vec<(Kind, Value)>,
        others: &Others,
    ) -> Result<(), InstallError> {
        let home = &self.home;
        for (kind, object) in marked
            .into_iter()
            .filter(|(kind, object)| !is_record(*kind, object, home))
        {
            let name = describe(kind, &object);
            if kind == Kind::ServiceAccount
                && object.namespace() == home
                && object.label(keys::MANAGED_BY) == Some("Helm")
            {
                return Err(InstallError::Stopped(format!(
                    "Helm installed usher in {home}; remove it with helm uninstall"
                )));
            }
            let is_config = kind == Kind::ConfigMap && object.name() == keys::CONFIG_MAP;
            let outlives_uninstall = is_config || is_stock(kind) || kind == Kind::Crd;
            match kind {
                _ if outlives_uninstall && (!self.purge || others.foreign.is_some()) => {}
                _ if is_config && let Some(reader) = &others.of_llm => {
                    self.left.push(format!("{name} is left: {reader} reads it"));
                }
                _ if !self.record.has(kind, &object)
                    || (outlives_uninstall && self.record.is_blank()) =>
                {
                    self.left.push(format!(
                        "{name} is left: it has the install's label, but no record says that it \
                         made it"
                    ));
                }
                _ if is_stock(kind)
                    && (!self.record.scope.covers(object.namespace())
                        || others.serve(object.namespace())) =>
                {
                    self.left.push(format!(
                        "{name} is left: this install no longer serves the models that may use it"
                    ));
                }
                Kind::Crd => self.definitions.push(object),
                Kind::Deployment | Kind::ClusterRoleBinding | Kind::RoleBinding => {
                    self.running.push((kind, object))
                }
                _ if REGISTRATIONS.contains(&kind) => self.running.push((kind, object)),
                _ => {
                    // An install that was cut short may have left its role in a namespace that it
                    // dropped.
                    if kind == Kind::Role && object.namespace() != home {
                        self.released.insert(object.namespace().to_owned());
                    }
                    self.rest.push((kind, object));
                }
            }
        }
        Ok(())
    }

    /// Keeps the CRDs if something still needs them, and says what a purge leaves.
    async fn explain_purge(
        &mut self,
        client: &Client,
        others: &Others,
    ) -> Result<(), InstallError> {
        if let Some(manager) = &others.foreign {
            self.left.push(format!(
                "nothing is purged, since another manager may use it: {manager}"
            ));
        } else if self.record.is_blank() && !self.left.is_empty() {
            let advice = "nothing is purged, since no record or role says which namespaces were \
                          served; run usher install with the earlier options, and then purge";
            self.left.push(advice.to_owned());
        } else if !self.definitions.is_empty() {
            let user = if others.exist() {
                Some("another install of usher".to_owned())
            } else {
                purge::survivor(client, &self.rest)
                    .await?
                    .map(|object| format!("the {object}"))
            };
            if let Some(user) = user {
                self.keep_definitions(&user);
            }
        }
        Ok(())
    }

    fn keep_definitions(&mut self, user: &str) {
        self.definitions.clear();
        self.left
            .push(format!("the CRDs were kept, since {user} needs them"));
    }

    /// Returns one line for each thing that the removal would do.
    pub fn actions(&self) -> Vec<String> {
        let deleted = |(kind, object): &(Kind, Value)| {
            format!("{} would be deleted", describe(*kind, object))
        };
        let given_back = self.taken.iter().chain(&self.taken_llm).map(|manager| {
            format!(
                "{} would run {} again",
                describe(Kind::Deployment, manager),
                take_over::previous_image(manager)
            )
        });
        let released = self.released.iter().map(|namespace| {
            let place = if namespace.is_empty() {
                "every namespace"
            } else {
                namespace
            };
            format!("usher's finalizers in {place} would be released")
        });
        given_back
            .chain(self.running.iter().map(deleted))
            .chain(released)
            .chain(
                self.shared_roles
                    .iter()
                    .map(|name| format!("ClusterRole {name} would lose the installer's fields")),
            )
            .chain(self.rest.iter().map(deleted))
            .chain(
                self.definitions
                    .iter()
                    .map(|object| format!("{} would be deleted", describe(Kind::Crd, object))),
            )
            .collect()
    }

    /// Returns the lines to print besides the actions, such as what is left and why.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.left.clone();
        if self.record.inferred && !self.record.is_blank() && self.taken.is_none() {
            notes.insert(
                0,
                "this install has no record, so its roles tell what it served and made".to_owned(),
            );
        }
        if self.actions().is_empty() {
            notes.push(format!(
                "usher is not installed in the namespace {}; --namespace names another",
                self.home
            ));
        }
        notes
    }

    pub async fn carry_out(mut self, session: &Session<'_>) -> Result<(), InstallError> {
        if let Some(manager) = self.taken_llm.take() {
            take_over::give_back(session, manager).await?;
            if self.actions().is_empty() {
                return Ok(());
            }
        }
        let is_idle = self.actions().is_empty();
        if let Some(manager) = &self.taken {
            take_over::give_back(session, manager.clone()).await?;
        } else if !is_idle {
            self.delete_all(session).await?;
        }
        self.notes().iter().for_each(|note| (session.say)(note));
        match (is_idle || self.taken.is_some(), self.purge) {
            (true, _) => {}
            (false, true) => (session.say)(&format!(
                "usher is gone. The namespace {} was kept",
                self.home
            )),
            (false, false) => (session.say)(
                "warning: running models go on, but new model pods get no storage or credentials \
                 until a manager is installed again.\nThe CRDs, the config, the runtimes and your \
                 objects were kept; --purge deletes them",
            ),
        }
        Ok(())
    }

    async fn delete_all(&mut self, session: &Session<'_>) -> Result<(), InstallError> {
        let client = session.client;
        // The roles are about to go, and a second attempt must know as much as this one.
        self.store_record(client).await?;
        for (kind, object) in &self.running {
            session.delete(*kind, object).await?;
        }
        for namespace in &self.released {
            finalizers::release(client, namespace).await?;
        }
        for name in &self.shared_roles {
            // Applying nothing removes just the fields that only the installer set.
            let kind = Kind::ClusterRole;
            let nothing = json!({
                "apiVersion": kind.api_version(),
                "kind": kind.name(),
                "metadata": {"name": name},
            });
            client
                .apply(kind, &nothing, &format!("fieldManager={FIELD_MANAGER}"))
                .await
                .to(format!("release {name}"))?;
        }
        for (kind, object) in &self.rest {
            session.delete(*kind, object).await?;
        }
        // Something may have been created since the plan was made.
        if !self.definitions.is_empty()
            && let Some(object) = purge::survivor(client, &[]).await?
        {
            self.keep_definitions(&format!("the {object}"));
        }
        if !self.definitions.is_empty() {
            for (kind, child) in purge::orphans(client, &self.definitions).await? {
                session.delete(kind, &child).await?;
            }
        }
        for definition in &self.definitions {
            session.delete(Kind::Crd, definition).await?;
        }
        self.running
            .iter()
            .chain(&self.rest)
            .for_each(|(kind, object)| self.record.forget(*kind, object));
        self.record.removed = true;
        match self.store_record(client).await? {
            Some(stored) if self.purge && self.left.is_empty() => {
                session.delete(Kind::ConfigMap, &stored).await
            }
            _ => Ok(()),
        }
    }

    /// Stores the record, and returns its ConfigMap. Returns `None` if the record is blank, or if
    /// the home namespace is gone or going, and so can hold none.
    async fn store_record(&mut self, client: &Client) -> Result<Option<Value>, InstallError> {
        if self.record.is_blank() {
            return Ok(None);
        }
        match self.record.store(client, &self.home).await {
            Err(error) if error.is_forbidden() || error.is_gone() => Ok(None),
            outcome => outcome.map(Some).to("store the install's record"),
        }
    }
}

async fn shared_roles(client: &Client) -> Result<Vec<&'static str>, InstallError> {
    let mut shared = Vec::new();
    for name in KUBEFLOW_ROLES {
        let role = client
            .get(Target::new(Kind::ClusterRole, "", name))
            .await
            .to("read Kubeflow's roles")?
            .unwrap_or_default();
        let was_edited = role["metadata"]["managedFields"]
            .items()
            .iter()
            .any(|entry| entry["manager"] == FIELD_MANAGER);
        if was_edited && role.label(MARK).is_none() {
            shared.push(name);
        }
    }
    Ok(shared)
}
