//! The JSON Patch between two objects.

use serde_json::Value;

/// Returns the JSON Patch from `before` to `after` as text, or `None` if they are equal.
pub fn between(before: &Value, after: &Value) -> Option<Vec<u8>> {
    let patch = json_patch::diff(before, after);
    if patch.is_empty() {
        return None;
    }
    // Reserve enough for a pod's patch, which would otherwise be moved five times as it grows.
    let mut text = Vec::with_capacity(4 << 10);
    serde_json::to_writer(&mut text, &patch).ok()?;
    Some(text)
}
