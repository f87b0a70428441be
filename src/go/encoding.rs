//! Changes JSON as decoding it into Go's types and encoding it again would. KServe's children went
//! through those types, and usher's children must be equal to KServe's.

use super::quantity::Quantity;
use crate::json::Json;
use serde_json::Value;
use std::fmt::Write;

/// The maps whose keys the user chooses. Go keeps their entries even if the value is empty.
const FREE_MAPS: &[&str] = &[
    "annotations",
    "config",
    "labels",
    "matchLabels",
    "nodeSelector",
    "options",
    "parameters",
    "volumeAttributes",
];
/// The boolean fields that Go holds by value, so that it cannot tell false from unset. Other flags
/// are pointers, and keep their false. [`PLAIN_NUMBERS`] lists the numbers that are held by value.
const PLAIN_FLAGS: &[&str] = &[
    "hostIPC",
    "hostNetwork",
    "hostPID",
    "readOnly",
    "stdin",
    "stdinOnce",
    "tty",
];
const PLAIN_NUMBERS: &[&str] = &[
    "failureThreshold",
    "hostPort",
    "initialDelaySeconds",
    "periodSeconds",
    "successThreshold",
    "timeoutSeconds",
];

/// Whether Go holds this flag or number of a pod by value, and so cannot tell zero from unset.
pub(crate) fn is_plain(key: &str) -> bool {
    PLAIN_FLAGS.contains(&key) || PLAIN_NUMBERS.contains(&key)
}

/// Whether Go leaves the field out when it encodes an object found under `parent`.
fn is_omitted(parent: &str, key: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => {
            !flag && PLAIN_FLAGS.contains(&key) && !["csi", "azureDisk"].contains(&parent)
        }
        Value::Number(_) => *value == 0 && PLAIN_NUMBERS.contains(&key),
        Value::String(text) => {
            let kept = matches!(
                (parent, key),
                ("grpc", "service")
                    | ("hostPath", "type")
                    | ("httpHeaders", "value")
                    | ("storage", _)
                    | (
                        _,
                        "storageClassName" | "storageUri" | "runtimeVersion" | "protocolVersion"
                    )
            );
            text.is_empty() && !kept
        }
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => {
            fields.is_empty()
                && key != "parameters"
                && (FREE_MAPS.contains(&key) || ["limits", "requests"].contains(&key))
        }
    }
}

/// Returns the spec as Go's types would leave it: zero values dropped, and quantities in canonical
/// form.
pub fn normalized(mut spec: Value) -> Value {
    normalize("", &mut spec);
    spec
}

fn normalize(parent: &str, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| normalize(parent, item)),
        Value::Object(_) if FREE_MAPS.contains(&parent) => {}
        Value::Object(fields) => {
            fields.retain(|key, field| !is_omitted(parent, key, field));
            for (key, field) in fields {
                if ["limits", "requests", "overhead"].contains(&parent)
                    || ["sizeLimit", "divisor"].contains(&key.as_str())
                {
                    canonicalize(field);
                } else {
                    normalize(key, field);
                }
            }
            match parent {
                "httpGet" | "tcpSocket" => value.set_default("port", 0),
                "resourceFieldRef" => value.set_default("divisor", "0"),
                _ => {}
            }
        }
        _ => {}
    }
}

pub fn canonicalize(quantity: &mut Value) {
    if let Some(parsed) = Quantity::of(quantity) {
        *quantity = (&parsed).into();
    }
}

/// The order in which Go writes a struct's fields, with the layout of each field's value.
pub enum Layout {
    /// The value is a scalar, or a map, whose keys Go sorts.
    Plain,
    Struct(&'static [(&'static str, Layout)]),
    MapOf(&'static Layout),
}

/// Encodes a value as Go's `json.Marshal` does. For a list, `layout` describes each item. A field
/// that the layout does not name is left out.
pub fn encode(value: &Value, layout: &Layout) -> String {
    let mut text = String::new();
    write_value(value, layout, &mut text);
    text
}

fn write_value(value: &Value, layout: &Layout, out: &mut String) {
    match (value, layout) {
        (Value::String(text), _) => write_string(text, out),
        (Value::Array(items), _) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.extend((index > 0).then_some(','));
                write_value(item, layout, out);
            }
            out.push(']');
        }
        (Value::Object(_), Layout::Struct(fields)) => {
            write_fields(
                fields
                    .iter()
                    .filter_map(|(key, inner)| Some((*key, value.get(key)?, inner))),
                out,
            );
        }
        (Value::Object(_), Layout::MapOf(inner)) => {
            write_fields(value.entries().map(|(k, v)| (k, v, *inner)), out)
        }
        (Value::Object(_), Layout::Plain) => {
            write_fields(value.entries().map(|(k, v)| (k, v, layout)), out)
        }
        _ => out.push_str(&value.to_string()),
    }
}

fn write_fields<'a>(
    fields: impl Iterator<Item = (&'a str, &'a Value, &'a Layout)>,
    out: &mut String,
) {
    out.push('{');
    for (index, (key, value, layout)) in fields.enumerate() {
        out.extend((index > 0).then_some(','));
        write_string(key, out);
        out.push(':');
        write_value(value, layout, out);
    }
    out.push('}');
}

pub fn write_string(text: &str, out: &mut String) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\0'..='\u{1f}' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                let _ = write!(out, "\\u{:04x}", c as u32);
            }
            _ => out.push(c),
        }
    }
    out.push('"');
}

/// Parses a boolean as Go's `strconv.ParseBool` does.
pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}
