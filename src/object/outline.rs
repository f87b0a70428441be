//! Parses an object's JSON. Of an object over the size limit, only an outline is built: its
//! `apiVersion`, its kind, its main metadata and its status.
//!
//! Such an object may have been stored while no hook was registered. Its outline is enough to give
//! it a status, and to let it be shrunk or deleted.

use super::{obstacle::Obstacle, path::FieldPath, reasons};
use crate::json::{Json, size::Size};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use std::borrow::Cow;

/// The key under which an outline records the limit that its object exceeds. No CRD's schema keeps
/// this key, so no user can set it.
const EXCESS: &str = "usher:excess";
/// The length below which JSON text is parsed without being measured. Such text cannot hold enough
/// values or maps to matter.
const SHORT: usize = 100_000;
/// The size limit for the status, and for each field of an outline. All the annotations that the
/// API server takes fit within it.
const PART: Size = Size {
    values: 20_000,
    maps: 2_000,
    bytes: 512 << 10,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parts<'a> {
    #[serde(borrow)]
    api_version: Option<&'a RawValue>,
    kind: Option<&'a RawValue>,
    #[serde(default)]
    metadata: Metadata<'a>,
    status: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    namespace: Option<&'a RawValue>,
    uid: Option<&'a RawValue>,
    resource_version: Option<&'a RawValue>,
    generation: Option<&'a RawValue>,
    deletion_timestamp: Option<&'a RawValue>,
    finalizers: Option<&'a RawValue>,
    annotations: Option<&'a RawValue>,
    labels: Option<&'a RawValue>,
    managed_fields: Option<&'a RawValue>,
}

/// Parses an object, or only its outline if it is over the size limit. A long object loses its
/// `managedFields`, and also its status if that is over `PART`.
pub fn read(json: &str) -> serde_json::Result<Value> {
    read_within(json, Size::OBJECT)
}

/// Parses a short object whole, and only the outline of a long one. This is for callers that need
/// only the metadata and the status.
pub fn skim(json: &str) -> serde_json::Result<Value> {
    read_within(json, Size::default())
}

fn read_within(json: &str, limit: Size) -> serde_json::Result<Value> {
    if json.len() < SHORT {
        return serde_json::from_str(json);
    }
    let parts: Parts<'_> = serde_json::from_str(json)?;
    let written = parts.written(json);
    let mut object = match Size::of_json(written.as_bytes()).within(limit) {
        Ok(()) => serde_json::from_str(&written)?,
        Err(excess) => json!({
            "apiVersion": part(parts.api_version),
            "kind": part(parts.kind),
            "metadata": parts.metadata.outline(),
            EXCESS: excess.to_string(),
        }),
    };
    object.set_some("status", part(parts.status));
    Ok(object)
}

/// Returns the size that counts towards the limit: all but the status and `managedFields`.
pub fn size(json: &str) -> serde_json::Result<Size> {
    let parts: Parts<'_> = serde_json::from_str(json)?;
    Ok(Size::of_json(parts.written(json).as_bytes()))
}

/// Returns the obstacle that names the exceeded limit if the object is only an outline, or `None`
/// if it is whole.
pub fn obstacle(object: &Value) -> Option<Obstacle> {
    let message = format!("holds {}; make it smaller", object[EXCESS].as_str()?);
    Some(Obstacle::new(
        reasons::TOO_LARGE,
        FieldPath::default(),
        message,
    ))
}

fn part(raw: Option<&RawValue>) -> Value {
    let modest = raw
        .map(RawValue::get)
        .filter(|json| Size::of_json(json.as_bytes()).within(PART).is_ok());
    modest
        .and_then(|json| serde_json::from_str(json).ok())
        .unwrap_or_default()
}

impl Parts<'_> {
    /// Returns `json` with the status and `managedFields`, which the user did not write, replaced
    /// by null. `json` must be the text that these parts were borrowed from.
    fn written<'j>(&self, json: &'j str) -> Cow<'j, str> {
        let mut cuts: Vec<&str> = self
            .metadata
            .managed_fields
            .into_iter()
            .chain(self.status)
            .map(RawValue::get)
            .collect();
        cuts.sort_by_key(|cut| cut.as_ptr());
        let mut text = Cow::Borrowed(json);
        for cut in cuts.into_iter().rev() {
            let start = cut.as_ptr().addr() - json.as_ptr().addr();
            text.to_mut()
                .replace_range(start..start + cut.len(), "null");
        }
        text
    }
}

impl Metadata<'_> {
    fn outline(&self) -> Value {
        let fields = [
            ("name", self.name),
            ("namespace", self.namespace),
            ("uid", self.uid),
            ("resourceVersion", self.resource_version),
            ("generation", self.generation),
            ("deletionTimestamp", self.deletion_timestamp),
            ("finalizers", self.finalizers),
            ("annotations", self.annotations),
            ("labels", self.labels),
        ];
        fields
            .into_iter()
            .map(|(key, raw)| (key, part(raw)))
            .filter(|(_, value)| value.is_set())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn service(arguments: usize, managed: usize) -> String {
        let metadata =
            json!({"name": "iris", "finalizers": ["held"], "managedFields": vec![0; managed]});
        json!({
            "metadata": metadata,
            "spec": {"args": vec!["a"; arguments]},
            "status": {"url": "u"},
        })
        .to_string()
    }

    #[test]
    fn an_object_over_the_limit_keeps_what_a_deletion_needs() {
        let outline = read(&service(101_000, 0)).unwrap();
        assert_eq!(
            outline["metadata"],
            json!({"name": "iris", "finalizers": ["held"]})
        );
        assert!(outline["spec"].is_null() && outline["status"]["url"] == "u");
        assert_eq!(
            obstacle(&outline).unwrap().message,
            "holds more than 100000 values; make it smaller"
        );
    }

    #[test]
    fn what_the_api_server_adds_does_not_count() {
        let object = read(&service(90_000, 90_000)).unwrap();
        assert_eq!(obstacle(&object), None);
        assert!(object["spec"]["args"].items().len() == 90_000 && object["status"]["url"] == "u");
    }
}
