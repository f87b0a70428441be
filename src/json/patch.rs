//! The JSON Patch between two objects.

use serde_json::Value;

/// As text, or `None` if they are equal.
pub fn between(before: &Value, after: &Value) -> Option<Vec<u8>> {
    let patch = json_patch::diff(before, after);
    if patch.is_empty() {
        return None;
    }
    serde_json::to_vec(&patch).ok()
}
