//! The few parts of a Secret that injection needs. Credentials are dropped here, so no later step
//! can leak them.

use crate::{
    json::{Json, size::Size},
    object::view::KeyValues,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;
use std::{collections::BTreeMap, fmt};

/// The keys whose values decide the shape of a pod: its volumes, the name of a variable, or the
/// scheme of an endpoint. The value of any other key is dropped.
const SETTINGS: &[&str] = &[
    "AWS_CA_BUNDLE",
    "AWS_CA_BUNDLE_CONFIGMAP",
    "S3_ENDPOINT",
    "S3_USE_HTTPS",
    "https-host",
];

/// The fields of a storage secret's entry that shape a pod.
#[derive(Clone, Default)]
pub struct StorageEntry {
    pub backend: Option<String>,
    pub bucket: Option<String>,
    pub ca_bundle: Option<String>,
    /// The name of the PersistentVolumeClaim, in an entry of type `pvc`.
    pub name: Option<String>,
}

/// The position of the parse error in a storage secret's entry that is not a JSON object of
/// strings. Only the position is kept, since the parser's message may quote the data.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

struct Key {
    is_empty: bool,
    setting: Option<String>,
    entry: Result<StorageEntry, Position>,
}

pub struct Secret {
    pub name: String,
    /// The Secret's S3 annotations. No others are kept, since `last-applied-configuration` repeats
    /// the data.
    pub annotations: Value,
    keys: BTreeMap<String, Key>,
}

impl Secret {
    pub fn new(object: &Value) -> Secret {
        let secret = KeyValues::of(object);
        let encoded = secret
            .data()
            .iter()
            .map(|(key, value)| (key, STANDARD.decode(value.text()).unwrap_or_default()));
        let plain = secret
            .string_data()
            .iter()
            .map(|(key, value)| (key, value.text().as_bytes().to_vec()));
        let keys = encoded.chain(plain).map(|(key, bytes)| {
            let setting = SETTINGS
                .contains(&key)
                .then(|| String::from_utf8_lossy(&bytes).into_owned());
            (
                key.to_owned(),
                Key {
                    is_empty: bytes.is_empty(),
                    setting,
                    entry: storage_entry(&bytes),
                },
            )
        });
        let annotations = secret.annotations().json().entries();
        let annotations = annotations.filter(|(key, _)| key.starts_with("serving.kserve.io/s3-"));
        Secret {
            name: object.name().to_owned(),
            annotations: annotations
                .map(|(key, value)| (key, value.clone()))
                .collect(),
            keys: keys.collect(),
        }
    }

    /// Returns the size of the annotations and settings that are kept of the Secret.
    pub(crate) fn size(&self) -> Size {
        let settings = SETTINGS.iter().filter_map(|key| self.setting(key));
        Size::of(&self.annotations) + Size::text(settings.map(str::len).sum())
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.contains_key(key)
    }

    /// Whether the Secret has the key, with a value that is not empty.
    pub fn is_filled(&self, key: &str) -> bool {
        self.keys.get(key).is_some_and(|key| !key.is_empty)
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.keys.get(key)?.setting.as_deref()
    }

    /// Returns the names of the PersistentVolumeClaims that the Secret's entries name.
    pub fn claims(&self) -> impl Iterator<Item = &str> {
        let entries = self.keys.values().filter_map(|key| key.entry.as_ref().ok());
        entries
            .filter(|entry| entry.backend.as_deref() == Some("pvc"))
            .filter_map(|entry| entry.name.as_deref())
    }

    pub fn storage_entry(&self, key: &str) -> Option<&Result<StorageEntry, Position>> {
        self.keys.get(key).map(|key| &key.entry)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secret({})", self.name)
    }
}

fn storage_entry(bytes: &[u8]) -> Result<StorageEntry, Position> {
    let mut fields: BTreeMap<String, Option<String>> =
        serde_json::from_slice(bytes).map_err(|error| Position {
            line: error.line(),
            column: error.column(),
        })?;
    let mut take = |key| fields.remove(key).flatten();
    Ok(StorageEntry {
        backend: take("type"),
        bucket: take("bucket"),
        ca_bundle: take("cabundle_configmap"),
        name: take("name"),
    })
}
