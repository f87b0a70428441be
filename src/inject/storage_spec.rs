//! Credentials from one entry of the storage secret, in place of the ServiceAccount's.

use super::{context::Context, credentials::lacking};
use crate::{
    facts::secret::{Position, Secret, StorageEntry},
    go::{self, Layout},
    json::Json,
    object::{
        Obstacle,
        container::{from_secret, variable},
        uri::{SCHEME_PLACEHOLDER, SPEC_BACKENDS},
    },
    text::quoted,
};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Kinds of storage that work through a ServiceAccount, but not through a storage spec.
const OTHER_BACKENDS: [&str; 8] = ["azure", "gcs", "gs", "hf", "http", "https", "oci", "pvc"];

/// A model's `storage.key` and `storage.parameters`. The key selects an entry of the storage
/// Secret, which is used in place of the ServiceAccount's credentials, and the parameters override
/// it.
pub struct StorageSpec {
    pub key: String,
    pub parameters: BTreeMap<String, String>,
}

/// The entry of the storage secret that a storage spec selects.
struct Wanted<'a> {
    spec: &'a StorageSpec,
    secret: &'a str,
    key: String,
}

/// Points the init container at the entry of the storage Secret that `spec` selects. It also turns
/// a `storage.path` in the container's arguments into a full URI, with the type and the bucket from
/// the parameters or else from the entry.
pub fn attach(init: &mut Value, spec: &StorageSpec, cx: &Context<'_>) -> Result<(), Obstacle> {
    let config = cx.config.credentials.get()?;
    let annotated = cx.annotation(&config.storage_secret_name_annotation);
    let wanted = Wanted::new(spec, annotated.unwrap_or(&config.storage_spec_secret_name));
    let secret = cx.facts.secret(cx.namespace, wanted.secret);
    let entry = wanted.entry(secret.certain()?.map(|secret| &**secret))?;
    if let Some(entry) = &entry {
        let env = init.list("env");
        if let Some(bundle) = &entry.ca_bundle {
            env.push(variable("AWS_CA_BUNDLE_CONFIGMAP", bundle));
        }
        env.push(from_secret("STORAGE_CONFIG", wanted.secret, &wanted.key));
    }

    let entry = entry.unwrap_or_default();
    let backend = wanted.setting("type", entry.backend.as_deref())?;
    for argument in init.each("args") {
        if let Some(path) = argument.text().strip_prefix(SCHEME_PLACEHOLDER) {
            let uri = match backend {
                "s3" => format!(
                    "s3://{}/{path}",
                    wanted.setting("bucket", entry.bucket.as_deref())?
                ),
                _ => format!("{backend}://{path}"),
            };
            *argument = uri.into();
        }
    }
    if !spec.parameters.is_empty() {
        let overrides = go::encode(&json!(spec.parameters), &Layout::Plain);
        init.list("env")
            .push(variable("STORAGE_OVERRIDE_CONFIG", &overrides));
    }
    Ok(())
}

impl StorageSpec {
    fn parameter(&self, key: &str) -> Option<&str> {
        self.parameters
            .get(key)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }
}

impl<'a> Wanted<'a> {
    fn new(spec: &'a StorageSpec, secret: &'a str) -> Wanted<'a> {
        let key = match (spec.key.as_str(), spec.parameter("type")) {
            ("", None) => "default".to_owned(),
            ("", Some(backend)) => format!("default_{backend}"),
            (key, _) => key.to_owned(),
        };
        Wanted { spec, secret, key }
    }

    fn place(&self) -> String {
        format!(
            "the key {} of the Secret {}",
            quoted(&self.key),
            quoted(self.secret)
        )
    }

    /// Returns the wanted entry of the Secret. A missing entry is an error, unless the spec names
    /// no key.
    fn entry(&self, secret: Option<&Secret>) -> Result<Option<StorageEntry>, Obstacle> {
        let problem = match secret.and_then(|secret| secret.storage_entry(&self.key)) {
            None if self.spec.key.is_empty() => return Ok(None),
            None if secret.is_none() => format!(
                "the Secret {} does not exist; create it",
                quoted(self.secret)
            ),
            None => format!(
                "{} does not exist; add it, or correct storage.key",
                self.place()
            ),
            // If the parameters give a type, only the initializer reads the entry.
            Some(_) if self.spec.parameter("type").is_some() => {
                return Ok(Some(StorageEntry::default()));
            }
            Some(Err(Position { line, column })) => format!(
                "{} must be a JSON object of strings; see line {line}, column {column}",
                self.place()
            ),
            Some(Ok(entry)) => match entry.backend.as_deref() {
                Some(backend) if !SPEC_BACKENDS.contains(&backend) => self.unsupported(backend),
                _ => return Ok(Some(entry.clone())),
            },
        };
        Err(lacking(problem))
    }

    /// Returns the message for an entry whose `type` is unsupported. It names the type only if that
    /// is in [`OTHER_BACKENDS`], so that no other text from the Secret leaks into a message.
    fn unsupported(&self, backend: &str) -> String {
        let known = OTHER_BACKENDS.into_iter().find(|known| *known == backend);
        format!(
            "{} is for {} storage; a storage spec works with {}",
            self.place(),
            known.unwrap_or("an unknown kind of"),
            SPEC_BACKENDS.join(", ")
        )
    }

    /// Returns a parameter of the spec, or else the value that the entry stores. Having neither is
    /// an error.
    fn setting(&self, field: &str, stored: Option<&'a str>) -> Result<&'a str, Obstacle> {
        let value = self.spec.parameter(field).or(stored);
        value.filter(|value| !value.is_empty()).ok_or_else(|| {
            lacking(format!(
                "the storage has no {field}; set it in storage.parameters or in {}",
                self.place()
            ))
        })
    }
}
