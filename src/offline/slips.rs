//! Mistakes in a file that no hook ever sees: the API server refuses them first, or kubectl hides
//! them.

use crate::{
    json::Json,
    object::{FieldPath, Findings, names},
    text::quoted,
};
use serde_json::Value;

fn is_label_value(text: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    text.len() <= names::LABEL_LIMIT
        && text.chars().all(|c| is_edge(c) || "-_.".contains(c))
        && text.starts_with(is_edge)
        && text.ends_with(is_edge)
}

pub fn metadata(object: &Value, out: &mut Findings) {
    let at = FieldPath::new("metadata");
    if let Some(namespace) = object["metadata"]["namespace"]
        .filled()
        .filter(|namespace| !names::is_dns_label(namespace))
    {
        out.deny(
            at.field("namespace"),
            format!(
                "{} cannot name a namespace; use lower-case letters, digits and hyphens",
                quoted(namespace)
            ),
        );
    }
    for (key, value) in object["metadata"]["labels"].entries() {
        let (prefix, name) = key.split_once('/').unwrap_or(("a", key));
        if !names::is_subdomain(prefix)
            || !is_label_value(name)
            || value.filled().is_some_and(|value| !is_label_value(value))
        {
            let rule = "a label's name and value have at most 63 letters, digits, and inner - _ \
                        or .; change it, or use an annotation";
            out.deny(at.field("labels").field(key), rule);
        }
    }
}

/// A runtime's own templates never name these.
pub fn helm_actions(value: &Value, at: &dyn Fn() -> FieldPath, out: &mut Findings) {
    let action = value.text().split_once("{{").unwrap_or_default().1;
    if [".Values", ".Release", ".Chart"]
        .iter()
        .any(|root| action.contains(root))
    {
        out.warn(
            at(),
            "holds an unrendered {{ }} template; check the output of helm template",
        );
    }
    value
        .items()
        .iter()
        .enumerate()
        .for_each(|(index, item)| helm_actions(item, &|| at().index(index), out));
    value
        .entries()
        .for_each(|(key, field)| helm_actions(field, &|| at().field(key), out));
}
