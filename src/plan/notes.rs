//! What usher notes for itself in a parent's `status.annotations`.

use crate::json::Json;
use serde_json::Value;

/// Sets one key of `status.annotations`, or removes it if `text` is `None`.
pub fn annotate(status: &mut Value, key: &str, text: Option<String>) {
    let mut all = status.unset("annotations").unwrap_or_default();
    all.unset(key);
    all.set_some(key, text);
    if all.entries().next().is_some() {
        status.set("annotations", all);
    }
}
