//! Formats objects as the text of a generated file, under a header that says not to edit it.

use crate::manifest::to_yaml;
use serde_json::Value;

const HEADER: &str = "# Made by `usher generate deploy`. Change src/install, not this file.\n";

pub fn yaml<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    HEADER.to_owned() + &to_yaml(objects)
}

/// Returns the CRDs as one line of JSON each. As YAML, the schemas would be most of the repository.
pub fn compact(definitions: &[Value]) -> String {
    let lines = definitions
        .iter()
        .map(|definition| format!("---\n{definition}\n"));
    HEADER.to_owned() + &String::from_iter(lines)
}
