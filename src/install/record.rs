//! The record of what an install serves and which objects it made, kept in a ConfigMap. The
//! install's label alone does not prove that it made an object, since labels get copied.

use super::{
    existing::{Scope, marked},
    manifests::{self, options::Options},
    session::{FIELD_MANAGER, InstallError, MARK, Step},
};
use crate::{
    certificates::names::{cluster_name, registration_names},
    cluster::{ApiError, Client, Target},
    json::Json,
    object::{Kind, view::KeyValues},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

pub const NAME: &str = "usher-install";
const KEY: &str = "record.json";
const FORMAT: u32 = 1;

#[derive(Default, Deserialize, Serialize)]
pub struct Record {
    format: u32,
    /// Whether usher has been uninstalled. The record outlives that, for a later purge.
    pub removed: bool,
    pub scope: Scope,
    /// The values that the install was given, apart from the image.
    #[serde(default)]
    pub values: Value,
    /// The names of the objects that the install made, by resource and then by namespace.
    made: BTreeMap<String, BTreeMap<String, BTreeSet<String>>>,
    /// Whether the record was worked out from the cluster's objects, and not read from its
    /// ConfigMap.
    #[serde(skip)]
    pub inferred: bool,
}

pub fn is_record(kind: Kind, object: &Value, home: &str) -> bool {
    kind == Kind::ConfigMap && object.name() == NAME && object.namespace() == home
}

impl Record {
    /// Returns the record of the install in `home`. If none is stored, as after an install by
    /// another tool or by a release without records, a record is inferred from the cluster. It
    /// lists only what certainly belongs to the install.
    pub async fn of(client: &Client, home: &str) -> Result<Record, InstallError> {
        match Record::stored(client, home).await? {
            Some(record) if !record.removed => Ok(record),
            stored => {
                let scope = Scope::by_roles(client, home).await?;
                match stored {
                    Some(record) if scope.namespaces.is_empty() => Ok(record),
                    _ => Record::infer(client, home, scope).await,
                }
            }
        }
    }

    async fn stored(client: &Client, home: &str) -> Result<Option<Record>, InstallError> {
        let map = client
            .get(Target::new(Kind::ConfigMap, home, NAME))
            .await
            .to("read the install's record")?;
        let Some(map) = map else { return Ok(None) };
        let problem =
            match serde_json::from_str::<Record>(KeyValues::of(&map).data().get(KEY).text()) {
                Ok(record) if record.format == FORMAT => return Ok(Some(record)),
                Ok(_) => "is from a later usher; use that one".to_owned(),
                Err(error) => format!(
                    "cannot be read at line {}, column {}; restore it, or delete it to go by the \
                     install's roles",
                    error.line(),
                    error.column()
                ),
            };
        Err(InstallError::Stopped(format!(
            "the record in the ConfigMap {home}/{NAME} {problem}"
        )))
    }

    /// Builds a record of the objects that carry the install's label, under a name and in a
    /// namespace that an install of this scope uses.
    async fn infer(client: &Client, home: &str, scope: Scope) -> Result<Record, InstallError> {
        let mut possible = Record::default();
        for cert_manager in [false, true] {
            let namespaces = scope.namespaces.iter().filter(|name| !name.is_empty());
            let values = json!({
                "watchNamespaces": Vec::from_iter(namespaces),
                "modelMesh": scope.features.mesh,
                "kubeflow": true,
                "monitoring": true,
                "networkPolicy": true,
                "certManager": cert_manager,
            });
            let options = Options::new(home, &values);
            for object in manifests::all(&options) {
                Kind::of(&object)
                    .into_iter()
                    .for_each(|kind| possible.add(kind, &object));
            }
        }
        for name in registration_names(Kind::MutatingWebhookConfiguration, &cluster_name(home)) {
            possible.add(
                Kind::MutatingWebhookConfiguration,
                &json!({"metadata": {"name": name}}),
            );
        }
        let mut record = Record {
            scope,
            inferred: true,
            ..Record::default()
        };
        for (kind, object) in marked(client, home, manifests::KINDS).await? {
            if possible.has(kind, &object) {
                record.add(kind, &object);
            }
        }
        Ok(record)
    }

    /// Whether there is no sign of any install, past or present.
    pub fn is_blank(&self) -> bool {
        self.scope.namespaces.is_empty()
    }

    pub fn has(&self, kind: Kind, object: &Value) -> bool {
        let names = self
            .made
            .get(&kind.resource())
            .and_then(|namespaces| namespaces.get(object.namespace()));
        names.is_some_and(|names| names.contains(object.name()))
    }

    pub fn add(&mut self, kind: Kind, object: &Value) {
        let namespaces = self.made.entry(kind.resource()).or_default();
        namespaces
            .entry(object.namespace().to_owned())
            .or_default()
            .insert(object.name().to_owned());
    }

    pub fn forget(&mut self, kind: Kind, object: &Value) {
        if let Some(namespaces) = self.made.get_mut(&kind.resource()) {
            namespaces
                .entry(object.namespace().to_owned())
                .or_default()
                .remove(object.name());
            namespaces.retain(|_, names| !names.is_empty());
        }
        self.made.retain(|_, namespaces| !namespaces.is_empty());
    }

    pub async fn store(&mut self, client: &Client, home: &str) -> Result<Value, ApiError> {
        self.format = FORMAT;
        let map = json!({
            "apiVersion": Kind::ConfigMap.api_version(),
            "kind": Kind::ConfigMap.name(),
            "metadata": {"name": NAME, "namespace": home, "labels": {MARK: home}},
            "data": {KEY: json!(self).to_string()},
        });
        client
            .apply(
                Kind::ConfigMap,
                &map,
                &format!("fieldManager={FIELD_MANAGER}&force=true"),
            )
            .await
    }
}
