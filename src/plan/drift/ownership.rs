//! Who set which field of a live object, read from its `managedFields`.

use crate::json::Json;
use serde_json::{Map, Value, json};
use std::collections::HashMap;

pub const FIELD_MANAGER: &str = "usher";
/// KServe's field manager, and that of every other operator that was made with Kubebuilder.
const COMMON_NAME: &str = "manager";

fn is_ushers(entry: &Value) -> bool {
    entry["subresource"].is_null() && entry["manager"] == FIELD_MANAGER
}

/// Whether an entry of `managedFields` is KServe's. The name `manager` is no proof, so the entry
/// must also own the object's `ownerReferences` or a part of its spec. Once usher is a field
/// manager of the object, that part must be one that usher wants too.
fn is_kserves(entry: &Value, live: &Value, wanted: &Value) -> bool {
    if entry["manager"] != COMMON_NAME
        || entry["subresource"].is_set()
        || entry["operation"] == "Apply"
    {
        return false;
    }
    let fields = &entry["fieldsV1"];
    fields["f:metadata"]["f:ownerReferences"].is_set()
        || (fields["f:spec"].is_set()
            && (!is_claimed(live) || overlaps(&fields["f:spec"], &wanted["spec"])))
}

fn entries(object: &Value) -> &[Value] {
    object["metadata"]["managedFields"].items()
}

/// Whether usher is among the field managers of an object, its status aside.
pub fn is_claimed(live: &Value) -> bool {
    entries(live).iter().any(is_ushers)
}

/// Whether KServe has written a child since usher did. KServe's fields can be told from those of
/// another operator named `manager` only while the plan still wants them, so usher must take
/// ownership of them before the next edit.
pub fn was_given_back(live: &Value, wanted: &Value) -> bool {
    is_claimed(live)
        && entries(live)
            .iter()
            .any(|entry| is_kserves(entry, live, wanted))
}

/// Who wrote an object's status last.
#[derive(Clone, Debug, PartialEq)]
pub enum Writer {
    Usher,
    /// KServe, with the time of its write. Times are whole seconds, so KServe wins a tie.
    KServe(Box<str>),
    Unknown,
}

impl Writer {
    /// Returns the last writer of an object's status, by the times in its `managedFields`.
    pub fn of(object: &Value) -> Writer {
        let time_of = |manager: &str| {
            let all = entries(object).iter();
            let own = all.filter(|it| it["subresource"] == "status" && it["manager"] == manager);
            own.map(|entry| entry["time"].text()).max()
        };
        match (time_of(COMMON_NAME), time_of(FIELD_MANAGER)) {
            (Some(theirs), ours) if Some(theirs) >= ours => Writer::KServe(theirs.into()),
            (_, Some(_)) => Writer::Usher,
            (_, None) => Writer::Unknown,
        }
    }
}

/// Whether the replica count is the choice of a person, or of a tool that is no autoscaler of the
/// service's.
pub fn is_scaled_by_hand(deployment: &Value) -> bool {
    let is_foreign = |entry: &Value| {
        !is_ushers(entry)
            && !is_kserves(entry, deployment, &Value::Null)
            && !entry["manager"].text().starts_with("keda")
    };
    entries(deployment)
        .iter()
        .any(|entry| entry["fieldsV1"]["f:spec"]["f:replicas"].is_set() && is_foreign(entry))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Grain {
    /// Only the field sets can tell whether this place is owned as a whole or in parts.
    #[default]
    Unknown,
    /// This place is inside a value that is only ever replaced as a whole.
    Atomic,
    /// Each key has its own owners, or none.
    ByKey,
}

/// The owners of one place in an object, as the part of each field manager's field set that lies
/// there. `ours` has usher's and KServe's sets, and `theirs` has all the others.
#[derive(Default)]
pub struct Owners<'a> {
    ours: Vec<&'a Value>,
    theirs: Vec<&'a Value>,
    grain: Grain,
}

impl<'a> Owners<'a> {
    /// Returns the owners of a whole live object, from its `managedFields`.
    pub fn of(live: &'a Value, wanted: &Value) -> Owners<'a> {
        let mut owners = Owners::default();
        for entry in entries(live) {
            let is_ours = is_ushers(entry) || is_kserves(entry, live, wanted);
            if is_ours {
                &mut owners.ours
            } else {
                &mut owners.theirs
            }
            .push(&entry["fieldsV1"]);
        }
        owners
    }

    /// Returns the owners of a place inside an atomic value, all of which counts as usher's.
    pub fn whole() -> Owners<'a> {
        Owners {
            grain: Grain::Atomic,
            ..Owners::default()
        }
    }

    fn all(&self) -> impl Iterator<Item = &'a Value> {
        self.ours.iter().chain(&self.theirs).copied()
    }

    /// Returns the owners of one field below this place.
    pub fn field(&self, key: &str) -> Owners<'a> {
        if self.is_atomic() {
            return Owners::whole();
        }
        let name = ["f:", key].concat();
        let below = |sets: &[&'a Value]| sets.iter().filter_map(|set| set.get(&name)).collect();
        // When a manager's last key goes, the API server leaves it an empty set, just as for an
        // atomic value.
        let grain = if ["metadata", "labels", "annotations"].contains(&key) {
            Grain::ByKey
        } else {
            Grain::Unknown
        };
        Owners {
            ours: below(&self.ours),
            theirs: below(&self.theirs),
            grain,
        }
    }

    /// Whether this place is owned as a whole: someone owns it, and nobody a part of it.
    fn is_atomic(&self) -> bool {
        match self.grain {
            Grain::Unknown => {
                self.all().next().is_some() && self.all().all(|set| set.entries().next().is_none())
            }
            known => known == Grain::Atomic,
        }
    }

    /// Returns the fields that identify this list's items, unless the list is owned as a whole.
    pub fn list_keys(&self) -> Option<ListKeys> {
        self.all().find_map(ListKeys::of)
    }

    /// Returns the owners of each item of this list.
    pub fn items(&self, keys: &ListKeys) -> HashMap<Identity, Owners<'a>> {
        let mut items: HashMap<Identity, Owners<'a>> = HashMap::new();
        let members = |set: &&'a Value| {
            set.entries()
                .filter_map(|(member, below)| Some((keys.of_member(member)?, below)))
        };
        for (identity, below) in self.ours.iter().flat_map(members) {
            items.entry(identity).or_default().ours.push(below);
        }
        for (identity, below) in self.theirs.iter().flat_map(members) {
            items.entry(identity).or_default().theirs.push(below);
        }
        items
    }

    /// Whether usher or KServe set this place, or it lies inside an atomic value.
    pub fn is_ours(&self) -> bool {
        self.grain == Grain::Atomic || !self.ours.is_empty()
    }

    /// Whether a writer other than usher and KServe set this place, or a part of it.
    pub fn is_theirs(&self) -> bool {
        !self.theirs.is_empty()
    }

    /// Whether something inside this place may be another writer's.
    pub fn is_shared(&self) -> bool {
        self.grain == Grain::ByKey
            || self
                .theirs
                .iter()
                .any(|set| set.entries().any(|(key, _)| key != "."))
    }
}

/// The names of the fields that tell a list's items apart.
pub struct ListKeys(Vec<String>);

/// The values that one item of a list has for the list's [`ListKeys`].
pub type Identity = Vec<Value>;

fn item_key(member: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(member.strip_prefix("k:")?).ok()
}

impl ListKeys {
    fn of(set: &Value) -> Option<ListKeys> {
        let key = set.entries().find_map(|(member, _)| item_key(member))?;
        Some(ListKeys(key.into_iter().map(|(field, _)| field).collect()))
    }

    /// Returns the identity of a list's item. A missing `protocol` counts as TCP.
    pub fn identify(&self, item: &Value) -> Identity {
        let value = |key: &String| match &item[key] {
            Value::Null if key == "protocol" => "TCP".into(),
            value => value.clone(),
        };
        self.0.iter().map(value).collect()
    }

    fn of_member(&self, member: &str) -> Option<Identity> {
        Some(self.identify(&item_key(member)?.into()))
    }
}

/// Returns each member of a field set, such as `f:spec`, that names a part of `value`, as a tuple
/// of the member, the field set nested under it, and that part of `value`.
fn parts<'a>(set: &'a Value, value: &'a Value) -> Vec<(&'a str, &'a Value, &'a Value)> {
    let keys = ListKeys::of(set);
    let items: HashMap<Identity, &Value> = keys
        .iter()
        .flat_map(|keys| {
            value
                .items()
                .iter()
                .rev()
                .map(|item| (keys.identify(item), item))
        })
        .collect();
    let part = |member: &str| match member.strip_prefix("f:") {
        Some(field) => value.get(field),
        None => items.get(&keys.as_ref()?.of_member(member)?).copied(),
    };
    set.entries()
        .filter_map(|(member, below)| Some((member, below, part(member)?)))
        .collect()
}

/// Whether a field set holds any field of a value.
fn overlaps(set: &Value, value: &Value) -> bool {
    parts(set, value)
        .into_iter()
        .any(|(_, below, part)| match below.entries().next() {
            Some(_) => overlaps(below, part),
            None => !part.is_object(),
        })
}

/// Makes usher a manager of every wanted field of an object that is about to be written, and of all
/// that was KServe's. The API server credits a writer only with what it changes, which would leave
/// an adopted child's fields unprunable.
pub fn claim(object: &mut Value, wanted: &Value) {
    if entries(object).is_empty() {
        return;
    }
    let mut fields = json!({});
    let mut all = Vec::new();
    for entry in entries(object) {
        if is_ushers(entry) || is_kserves(entry, object, wanted) {
            unite(&mut fields, &entry["fieldsV1"]);
        } else {
            unite_within(&mut fields, &entry["fieldsV1"], wanted);
            all.push(entry.clone());
        }
    }
    let mut ours = json!({
        "manager": FIELD_MANAGER,
        "operation": "Update",
        "apiVersion": wanted["apiVersion"],
        "fieldsType": "FieldsV1",
    });
    ours.set("fieldsV1", fields);
    all.push(ours);
    object.at("metadata").set("managedFields", all);
}

/// Adds a field set to another.
fn unite(into: &mut Value, set: &Value) {
    for (member, below) in set.entries() {
        into.set_default(member, json!({}));
        unite(into.at(member), below);
    }
}

/// Adds to `into` only the members of a field set that name a part of `within`.
fn unite_within(into: &mut Value, set: &Value, within: &Value) {
    into.set_some(".", set["."].clone());
    for (member, below, part) in parts(set, within) {
        into.set_default(member, json!({}));
        unite_within(into.at(member), below, part);
    }
}
