//! A shape, and the check of a value against it.

use super::rules::{INVALID_VALUE, MISSING_FIELD, UNKNOWN_FIELD};
use crate::{
    go::{Quantity, quantity::NotAQuantity},
    json::Json,
    object::{
        findings::{Finding, Findings, Severity},
        path::{FieldPath, Trail},
    },
    text::{nearest, quoted},
};
use serde_json::Value;
use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

/// The regular expression for a quantity, in the schemas that usher writes for others to check.
pub const QUANTITY_PATTERN: &str =
    r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$";

#[derive(Clone, Debug)]
pub enum Shape {
    Any,
    Bool,
    Integer { min: i64, max: i64 },
    Text,
    Choice(&'static [&'static str]),
    Quantity,
    IntOrText,
    List(Arc<Shape>),
    Map(Arc<Shape>),
    Object(Arc<BTreeMap<String, Field>>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub shape: Shape,
    pub required: bool,
    pub default: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// Checks only for values that cannot be read at all. In a hook, the API server checks the
    /// rest.
    Types,
    /// Checks types, and also unknown and missing fields, choices and ranges.
    Schema,
}

/// Which faults to look for while checking a value against its shape.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Search {
    Faults(Strictness),
    /// The walk refuses wrong types, and warns of fields in the spec that only the cluster's CRD
    /// has.
    Admitted,
}

impl Search {
    fn is_strict(self) -> bool {
        self == Search::Faults(Strictness::Schema)
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "empty",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a fraction",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}

impl Shape {
    pub fn check(&self, value: &Value, strictness: Strictness, out: &mut Findings) {
        self.walk(value, &Trail::Root, Search::Faults(strictness), out);
    }

    /// Checks an object that has passed its CRD, which may be a later release's. Wrong types are
    /// refused, and unknown fields in the spec draw warnings.
    pub(crate) fn check_admitted(&self, value: &Value, out: &mut Findings) {
        self.walk(value, &Trail::Root, Search::Admitted, out);
    }

    /// Fills in the schema's defaults and drops nulls, as the API server does before it calls a
    /// hook.
    pub fn fill_defaults(&self, value: &mut Value) {
        match (self, value) {
            (Shape::List(item), Value::Array(items)) => {
                items.iter_mut().for_each(|value| item.fill_defaults(value))
            }
            (Shape::Map(item), Value::Object(entries)) => {
                entries.retain(|_, value| value.is_set());
                entries
                    .values_mut()
                    .for_each(|value| item.fill_defaults(value));
            }
            (Shape::Object(fields), Value::Object(entries)) => {
                entries.retain(|_, value| value.is_set());
                for (key, field) in fields.iter() {
                    match (entries.get_mut(key), &field.default) {
                        (Some(value), _) => field.shape.fill_defaults(value),
                        (None, Some(default)) => drop(entries.insert(key.clone(), default.clone())),
                        (None, None) => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn walk(&self, value: &Value, at: &Trail<'_>, search: Search, out: &mut Findings) {
        match (self, value) {
            (Shape::List(item), Value::Array(items)) => {
                for (index, value) in items.iter().enumerate() {
                    item.walk(value, &Trail::Index(at, index), search, out);
                }
                if search.is_strict() {
                    repeated_items(items, at, out);
                }
            }
            (Shape::Map(item), Value::Object(_)) => {
                for (key, value) in value.entries().filter(|(_, value)| value.is_set()) {
                    item.walk(value, &Trail::Field(at, key), search, out);
                }
            }
            (Shape::Object(fields), Value::Object(_)) => {
                walk_fields(fields, value, at, search, out)
            }
            _ => {
                if let Some(fault) = self.fault(value, search) {
                    out.report(INVALID_VALUE, at.path(), fault);
                }
            }
        }
    }

    /// Returns why a single value does not fit this shape, if it does not. A string may be a
    /// credential, so the message shows it only if the field is a choice or a quantity.
    fn fault(&self, value: &Value, search: Search) -> Option<String> {
        let strict = search.is_strict();
        let wanted = match (self, value) {
            (Shape::Any, _) | (Shape::Bool, Value::Bool(_)) => return None,
            (Shape::Text | Shape::IntOrText, Value::String(_)) => return None,
            (Shape::IntOrText, _) if value.is_i64() => return None,
            (Shape::Choice(choices), Value::String(text)) => {
                let fault = || format!("{} is not one of {}", quoted(text), choices.join(", "));
                return (strict && !choices.contains(&text.as_str())).then(fault);
            }
            (Shape::Integer { min, max }, Value::Number(number)) if !number.is_f64() => {
                let fits = number.as_i64().is_some_and(|n| {
                    (*min..=*max).contains(&n) || (!strict && n.unsigned_abs() < 1 << 31)
                });
                return (!fits).then(|| format!("{number} is out of range; use {min} to {max}"));
            }
            (Shape::Quantity, Value::String(_) | Value::Number(_)) => {
                let fault = || {
                    format!(
                        "{} {}",
                        quoted(value.as_str().unwrap_or("the number")),
                        NotAQuantity
                    )
                };
                return Quantity::of(value).is_none().then(fault);
            }
            (Shape::Text | Shape::Choice(_), Value::Bool(_) | Value::Number(_)) => {
                "a string; put it in quotes"
            }
            (Shape::Text | Shape::Choice(_), _) => "a string",
            (Shape::Bool, _) => "true or false, without quotes",
            (Shape::Integer { .. }, _) => "a whole number, without quotes",
            (Shape::Quantity, _) => "a quantity, such as 500m or 2Gi",
            (Shape::IntOrText, _) => "a whole number or a string",
            (Shape::List(_), _) => "a list",
            (Shape::Map(_) | Shape::Object(_), _) => "a map",
        };
        Some(format!("is {}, but must be {wanted}", type_of(value)))
    }
}

fn walk_fields(
    fields: &BTreeMap<String, Field>,
    value: &Value,
    at: &Trail<'_>,
    search: Search,
    out: &mut Findings,
) {
    let strict = search.is_strict();
    let mut meant = Vec::new();
    for (key, entry) in value.entries() {
        match fields.get(key) {
            Some(field) if entry.is_set() => {
                field.shape.walk(entry, &Trail::Field(at, key), search, out)
            }
            None if strict => {
                let holds = |(name, field): &(&String, &Field)| {
                    value[name].is_set()
                        && matches!(&field.shape, Shape::Object(inner) if inner.contains_key(key))
                };
                let home = fields.iter().find(holds).map(|(name, _)| name);
                let guess = nearest(key, fields.keys().map(String::as_str));
                let hint = match (home, guess) {
                    (Some(home), _) => format!("indent it to put it under {home}"),
                    (None, Some(key)) => format!("did you mean {key}?"),
                    (None, None) => "remove it, or check its indentation".to_owned(),
                };
                out.report(
                    UNKNOWN_FIELD,
                    at.path().field(key),
                    format!("is not a known field; {hint}"),
                );
                meant.extend(guess);
            }
            None if search == Search::Admitted && entry.is_set() => warn_of_unknown(at, key, out),
            _ => {}
        }
    }
    if strict {
        let missing = fields
            .iter()
            .filter(|(key, field)| field.required && value[key].is_null());
        for (key, _) in missing.filter(|(key, _)| !meant.contains(&key.as_str())) {
            out.report(MISSING_FIELD, at.path().field(key), "is required; add it");
        }
    }
}

fn warn_of_unknown(at: &Trail<'_>, key: &str, out: &mut Findings) {
    // No KServe release's CRD has this field yet, but usher acts on it wherever a CRD keeps it.
    const READ_AHEAD: &str = "podDisruptionBudget";
    let path = at.path().field(key);
    if key != READ_AHEAD && path.is_within(&FieldPath::new("spec")) {
        let message = "is unknown to this version of usher, which does not act on it; upgrade \
                       usher, or remove the field";
        let finding = Finding {
            rule: UNKNOWN_FIELD.id,
            severity: Severity::Warning,
            path,
            message: message.to_owned(),
        };
        out.add(finding);
    }
}

/// Returns the fields that identify an item of the named list, such as `name` for `env`. Returns
/// `None` unless the CRDs require those fields to be unique within the list.
pub fn list_keys(list: &str) -> Option<&'static [&'static str]> {
    match list {
        "env" => Some(&["name"]),
        "ports" => Some(&["containerPort", "protocol"]),
        "volumeMounts" => Some(&["mountPath"]),
        _ => None,
    }
}

fn repeated_items(items: &[Value], at: &Trail<'_>, out: &mut Findings) {
    let Trail::Field(_, list) = at else { return };
    let Some(keys) = list_keys(list) else { return };
    let mut seen = HashSet::new();
    for (index, item) in items.iter().enumerate() {
        if item.is_object() && !seen.insert(Vec::from_iter(keys.iter().map(|key| &item[key]))) {
            out.report(
                INVALID_VALUE,
                at.path().index(index),
                format!(
                    "has the {} of an earlier entry; keep one",
                    keys.join(" and ")
                ),
            );
        }
    }
}
