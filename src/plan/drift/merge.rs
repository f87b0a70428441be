//! The three-way merge of one field: what is live, what is wanted, and who set what.

use super::{
    defaults::{self, Leftover, PROBE_HANDLERS},
    knative,
    ownership::{Identity, ListKeys, Owners},
};
use crate::{json::Json, object::Kind, plan::child_kinds::ChildKind};
use serde_json::{Map, Value};
use std::collections::{HashMap, VecDeque};

/// What becomes of a value that is not wanted and looks like a default.
#[derive(Clone, Copy, PartialEq)]
pub enum Defaults {
    Keep,
    /// The value is removed. This is for a Knative template that changes anyway: Knative then
    /// chooses the defaults that fit the new one.
    Drop,
}

/// The settings of the three-way merge of one child.
#[derive(Clone, Copy)]
pub struct Merge<'a> {
    pub kind: Kind,
    /// What is known of the wanted pod. Only a Knative Service needs it, since its defaults depend
    /// on the whole pod.
    pub revision: &'a knative::Revision<'a>,
    pub defaults: Defaults,
}

impl Merge<'_> {
    /// Returns the live value with the wanted one merged in. `at` is the name of the field, or for
    /// a list's item the name of the list.
    pub fn value(self, at: &str, live: &Value, wanted: &Value, owners: &Owners<'_>) -> Value {
        match (live, wanted) {
            (Value::Object(present), Value::Object(_)) => self.map(at, present, wanted, owners),
            (Value::Array(present), Value::Array(desired)) => match owners.list_keys() {
                Some(keys) => self.keyed_list(at, present, desired, &keys, owners),
                None => self.atomic_list(at, present, desired),
            },
            _ => wanted.clone(),
        }
    }

    fn map(
        self,
        at: &str,
        present: &Map<String, Value>,
        wanted: &Value,
        owners: &Owners<'_>,
    ) -> Value {
        let mut result = Map::new();
        for (key, value) in wanted.entries() {
            let merged = match present.get(key) {
                Some(current) if current == value => current.clone(),
                Some(current) if defaults::is_allocated(self.kind, at, key) => current.clone(),
                Some(current) => self.value(key, current, value, &owners.field(key)),
                None => value.clone(),
            };
            result.insert(key.to_owned(), merged);
        }
        for (key, current) in present.iter().filter(|(key, _)| wanted.get(key).is_none()) {
            let kept = if is_displaced(at, key, wanted) {
                None
            } else if self.keeps_as_default(at, key, current, wanted) {
                Some(current.clone())
            } else if self.defaults == Defaults::Drop
                && knative::is_configured(at, key)
                && !owners.field(key).is_theirs()
            {
                None
            } else {
                self.leftover(key, current, &owners.field(key))
            };
            result.extend(kept.map(|kept| (key.clone(), kept)));
        }
        Value::Object(result)
    }

    fn keeps_as_default(self, at: &str, key: &str, value: &Value, siblings: &Value) -> bool {
        match (self.kind, self.defaults) {
            (Kind::KnativeService, _) if knative::is_lasting_default(at, key, value) => true,
            (Kind::KnativeService, Defaults::Keep) => {
                self.revision.is_default(at, key, value, siblings)
            }
            (Kind::KnativeService, Defaults::Drop) => false,
            _ if (at, key) == ("metadata", "creationTimestamp") => true,
            _ => (ChildKind::of(self.kind).is_default)(Leftover {
                at,
                key,
                value,
                siblings,
            }),
        }
    }

    /// Returns what stays of a field that is not wanted: the parts of it that other writers set.
    fn leftover(self, at: &str, live: &Value, owners: &Owners<'_>) -> Option<Value> {
        if !owners.is_ours() {
            return Some(live.clone());
        }
        let nothing = match live {
            _ if !owners.is_shared() => return None,
            // Only plain collections are kept in part. Half of a probe or of a volume's source
            // would be invalid.
            Value::Object(_)
                if ["annotations", "labels", "limits", "requests", "resources"].contains(&at) =>
            {
                Value::Object(Map::new())
            }
            Value::Array(_) if owners.list_keys().is_some() => Value::Array(Vec::new()),
            _ => return None,
        };
        Some(self.value(at, live, &nothing, owners)).filter(|rest| *rest != nothing)
    }

    fn atomic_list(self, at: &str, present: &[Value], desired: &[Value]) -> Value {
        let whole = Owners::whole();
        let merge = |(index, item)| {
            self.value(at, present.get(index).unwrap_or(&Value::Null), item, &whole)
        };
        desired.iter().enumerate().map(merge).collect()
    }

    fn keyed_list(
        self,
        at: &str,
        present: &[Value],
        desired: &[Value],
        keys: &ListKeys,
        owners: &Owners<'_>,
    ) -> Value {
        let owners = owners.items(keys);
        let nobody = Owners::default();
        // KServe makes lists in which a key occurs twice.
        let mut unmatched: HashMap<Identity, VecDeque<usize>> = HashMap::new();
        for (index, item) in present.iter().enumerate() {
            unmatched
                .entry(keys.identify(item))
                .or_default()
                .push_back(index);
        }
        let mut merged = Vec::with_capacity(desired.len());
        for item in desired {
            let identity = keys.identify(item);
            merged.push(
                match unmatched.get_mut(&identity).and_then(VecDeque::pop_front) {
                    Some(index) => self.value(
                        at,
                        &present[index],
                        item,
                        owners.get(&identity).unwrap_or(&nobody),
                    ),
                    None => item.clone(),
                },
            );
        }
        let is_foreign = |identity: &Identity| !owners.get(identity).is_some_and(Owners::is_ours);
        let mut foreign: Vec<usize> = unmatched
            .into_iter()
            .filter(|(identity, _)| is_foreign(identity))
            .flat_map(|(_, places)| places)
            .collect();
        foreign.sort_unstable();
        // Another tool's items keep their places, since the order of a pod's lists is part of its
        // template.
        let mut merged = merged.into_iter();
        let mut result = Vec::with_capacity(merged.len() + foreign.len());
        for index in foreign {
            result.extend(merged.by_ref().take(index.saturating_sub(result.len())));
            result.push(present[index].clone());
        }
        result.extend(merged);
        Value::Array(result)
    }
}

/// Whether a live field must go, whoever set it, because it and a wanted field exclude each other.
fn is_displaced(at: &str, key: &str, wanted: &Value) -> bool {
    let one_of = |members: &[&str]| {
        members.contains(&key) && members.iter().any(|member| wanted[member].is_set())
    };
    match at {
        "livenessProbe" | "readinessProbe" | "startupProbe" => one_of(&PROBE_HANDLERS),
        "env" => one_of(&["value", "valueFrom"]),
        "postStart" | "preStop" | "valueFrom" => wanted.entries().next().is_some(),
        "volumes" => wanted.entries().any(|(source, _)| source != "name"),
        "volumeMounts" => one_of(&["subPath", "subPathExpr"]),
        "strategy" => key == "rollingUpdate" && wanted["type"] == "Recreate",
        "appArmorProfile" | "seccompProfile" => {
            key == "localhostProfile" && wanted["type"] != "Localhost"
        }
        _ => false,
    }
}
