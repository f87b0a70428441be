//! Who set which field of a live object, read from its `managedFields`.

use crate::api::Json;
use serde_json::{Map, Value, json};

pub const FIELD_MANAGER: &str = "usher";

/// Whether an entry is usher's or KServe's. Every operator made with Kubebuilder is called `manager`, so that name counts
/// only where it has shaped the object.
fn is_ours(entry: &Value) -> bool {
    let fields = &entry["fieldsV1"];
    let shaped = fields["f:spec"].is_set() || fields["f:metadata"]["f:ownerReferences"].is_set();
    entry["subresource"].is_null() && (entry["manager"] == FIELD_MANAGER || (entry["manager"] == "manager" && shaped))
}

/// The parts of each manager's field set at one place in the object.
#[derive(Default)]
pub struct Owners<'a> {
    ours: Vec<&'a Value>,
    theirs: Vec<&'a Value>,
    /// Inside a value that is only ever replaced as a whole.
    atomic: bool,
}

impl<'a> Owners<'a> {
    pub fn of(live: &'a Value) -> Owners<'a> {
        let entries = live["metadata"]["managedFields"].items();
        let sets = |ours: bool| {
            entries.iter().filter(|entry| is_ours(entry) == ours).map(|entry| &entry["fieldsV1"]).collect()
        };
        Owners { ours: sets(true), theirs: sets(false), atomic: false }
    }

    pub fn whole() -> Owners<'a> {
        Owners { atomic: true, ..Owners::default() }
    }

    fn all(&self) -> impl Iterator<Item = &&'a Value> {
        self.ours.iter().chain(&self.theirs)
    }

    fn descend(&self, step: impl Fn(&'a Value) -> Option<&'a Value>) -> Owners<'a> {
        let below = |sets: &[&'a Value]| sets.iter().filter_map(|set| step(set)).collect();
        Owners { ours: below(&self.ours), theirs: below(&self.theirs), atomic: self.atomic }
    }

    /// A field that is known to be made of separately owned parts.
    pub fn granular(&self, key: &str) -> Owners<'a> {
        let name = format!("f:{key}");
        Owners { atomic: false, ..self.descend(|set| set.get(&name)) }
    }

    pub fn field(&self, key: &str) -> Owners<'a> {
        if self.atomic || self.is_leaf() { Owners::whole() } else { self.granular(key) }
    }

    /// Someone owns this place, and nobody a part of it.
    fn is_leaf(&self) -> bool {
        self.all().next().is_some() && self.all().all(|set| set.entries().next().is_none())
    }

    /// The fields that identify this list's items, unless it is owned as a whole.
    pub fn list_keys(&self) -> Option<Vec<String>> {
        let key = self.all().flat_map(|set| set.entries()).find_map(|(key, _)| item_key(key))?;
        Some(key.keys().cloned().collect())
    }

    pub fn item(&self, item: &Value) -> Owners<'a> {
        self.descend(|set| set.entries().find(|(key, _)| identifies(key, item)).map(|(_, below)| below))
    }

    pub fn is_ours(&self) -> bool {
        self.atomic || !self.ours.is_empty()
    }

    /// Whether another manager has set something inside this place.
    pub fn is_shared(&self) -> bool {
        self.theirs.iter().any(|set| set.entries().any(|(key, _)| key != "."))
    }
}

fn item_key(member: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(member.strip_prefix("k:")?).ok()
}

fn identifies(member: &str, item: &Value) -> bool {
    item_key(member).is_some_and(|key| {
        key.iter().all(|(field, value)| item[field] == *value || (item[field].is_null() && value == "TCP"))
    })
}

/// Makes usher a manager of every wanted field of an object that is about to be written, and of all that was KServe's.
/// The API server credits a writer only with what it changes, which would leave an adopted child's fields unprunable.
pub fn claim(object: &mut Value, wanted: &Value) {
    let Some(entries) = object.at("metadata").unset("managedFields") else { return };
    let mut fields = json!({});
    for entry in entries.items() {
        unite(&mut fields, &entry["fieldsV1"], (!is_ours(entry)).then_some(wanted));
    }
    let ours = json!({
        "manager": FIELD_MANAGER,
        "operation": "Update",
        "apiVersion": wanted["apiVersion"],
        "fieldsType": "FieldsV1",
        "fieldsV1": fields,
    });
    let theirs = entries.items().iter().filter(|entry| !is_ours(entry)).cloned();
    object.at("metadata").set("managedFields", theirs.chain([ours]).collect::<Value>());
}

/// Adds a field set to another: all of it, or only what lies `within` a value.
fn unite(into: &mut Value, set: &Value, within: Option<&Value>) {
    for (member, below) in set.entries() {
        let part = within.filter(|_| member != ".").map(|value| match member.strip_prefix("f:") {
            Some(field) => value.get(field),
            None => value.items().iter().find(|item| identifies(member, item)),
        });
        if part != Some(None) {
            into.set_default(member, json!({}));
            unite(into.at(member), below, part.flatten());
        }
    }
}
