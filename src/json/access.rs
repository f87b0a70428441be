//! Accessors for JSON that never fail. A missing or mistyped value reads as empty, and a write
//! creates any missing maps above its field.

use serde_json::{Map, Value, json};

pub trait Json {
    /// Returns the string, or `""` if the value is not one.
    fn text(&self) -> &str;
    /// Returns the string, unless it is empty. Go cannot tell an empty string from a missing one.
    fn filled(&self) -> Option<&str>;
    fn is_set(&self) -> bool;
    fn items(&self) -> &[Value];
    fn entries(&self) -> impl Iterator<Item = (&str, &Value)>;
    /// Returns the first list item with this `name`.
    fn named(&self, name: &str) -> Option<&Value>;

    /// Returns the field, and creates it as null if it is missing.
    fn at(&mut self, key: &str) -> &mut Value;
    fn set(&mut self, key: &str, value: impl Into<Value>);
    fn set_default(&mut self, key: &str, value: impl Into<Value>);
    /// Sets the field, unless the value is null.
    fn set_some(&mut self, key: &str, value: impl Into<Value>);
    fn unset(&mut self, key: &str) -> Option<Value>;
    /// Returns the list in this field, and creates it if it is missing.
    fn list(&mut self, key: &str) -> &mut Vec<Value>;
    /// Returns the items of the list in this field, without creating the list if it is missing.
    fn each(&mut self, key: &str) -> &mut [Value];
    fn named_mut(&mut self, list: &str, name: &str) -> Option<&mut Value>;
    /// Appends to the list in this field, unless it holds an item of the same `name`.
    fn add_named(&mut self, list: &str, item: Value);
    /// Copies every field of `other` over this object's.
    fn extend_with(&mut self, other: &Value);

    fn name(&self) -> &str;
    fn namespace(&self) -> &str;
    fn annotation(&self, key: &str) -> Option<&str>;
    fn label(&self, key: &str) -> Option<&str>;
    fn is_terminating(&self) -> bool;
}

/// Returns the field, if the value is a map that has it.
///
/// Most keys that a rule asks for are absent. In a small map, a scan that skips keys of a different
/// length takes half the time of `Map::get`, which compares the text of each key.
pub(crate) fn lookup<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    const FEW: usize = 12;
    let map = value.as_object()?;
    if map.len() > FEW {
        return map.get(key);
    }
    map.iter()
        .find(|(own, _)| is_same(own.as_bytes(), key.as_bytes()))
        .map(|(_, field)| field)
}

/// Whether two keys are equal. For a short key, comparing its first and last few bytes covers the
/// whole key, and is faster than the call to `memcmp` that `==` makes.
fn is_same(one: &[u8], other: &[u8]) -> bool {
    fn by_ends<const N: usize>(one: &[u8], other: &[u8]) -> bool {
        one.first_chunk::<N>() == other.first_chunk() && one.last_chunk::<N>() == other.last_chunk()
    }
    match one.len() {
        length if length != other.len() => false,
        4..8 => by_ends::<4>(one, other),
        8..=16 => by_ends::<8>(one, other),
        _ => one == other,
    }
}

/// Returns the value at a path of keys, or null if the path leads nowhere.
fn below<'a, const N: usize>(value: &'a Value, path: [&str; N]) -> &'a Value {
    path.into_iter()
        .try_fold(value, lookup)
        .unwrap_or(&Value::Null)
}

impl Json for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn filled(&self) -> Option<&str> {
        self.as_str().filter(|text| !text.is_empty())
    }

    fn is_set(&self) -> bool {
        !self.is_null()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), value))
    }

    fn named(&self, name: &str) -> Option<&Value> {
        self.items()
            .iter()
            .find(|item| below(item, ["name"]) == name)
    }

    fn at(&mut self, key: &str) -> &mut Value {
        if !self.is_object() {
            *self = Value::Object(Map::new());
        }
        &mut self[key]
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) {
        *self.at(key) = value.into();
    }

    fn set_default(&mut self, key: &str, value: impl Into<Value>) {
        if below(self, [key]).is_null() {
            self.set(key, value);
        }
    }

    fn set_some(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if value.is_set() {
            self.set(key, value);
        }
    }

    fn unset(&mut self, key: &str) -> Option<Value> {
        self.as_object_mut()?.remove(key)
    }

    fn list(&mut self, key: &str) -> &mut Vec<Value> {
        let slot = self.at(key);
        loop {
            match slot {
                Value::Array(items) => return items,
                _ => *slot = Value::Array(Vec::new()),
            }
        }
    }

    fn each(&mut self, key: &str) -> &mut [Value] {
        self.get_mut(key)
            .and_then(Value::as_array_mut)
            .map_or(&mut [], Vec::as_mut_slice)
    }

    fn named_mut(&mut self, list: &str, name: &str) -> Option<&mut Value> {
        self.each(list)
            .iter_mut()
            .find(|item| below(item, ["name"]) == name)
    }

    fn add_named(&mut self, list: &str, item: Value) {
        if below(self, [list])
            .named(below(&item, ["name"]).text())
            .is_none()
        {
            self.list(list).push(item);
        }
    }

    fn extend_with(&mut self, other: &Value) {
        for (key, value) in other.entries() {
            self.set(key, value.clone());
        }
    }

    fn name(&self) -> &str {
        below(self, ["metadata", "name"]).text()
    }

    fn namespace(&self) -> &str {
        below(self, ["metadata", "namespace"]).text()
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        below(self, ["metadata", "annotations", key]).as_str()
    }

    fn label(&self, key: &str) -> Option<&str> {
        below(self, ["metadata", "labels", key]).as_str()
    }

    fn is_terminating(&self) -> bool {
        below(self, ["metadata", "deletionTimestamp"]).is_set()
    }
}

/// Returns a copy of the object without the named fields.
pub fn without<S: AsRef<str>>(object: &Value, keys: &[S]) -> Value {
    let kept = object
        .entries()
        .filter(|(key, _)| !keys.iter().any(|dropped| dropped.as_ref() == *key));
    Value::Object(
        kept.map(|(key, value)| (key.to_owned(), value.clone()))
            .collect(),
    )
}

/// Returns a copy of the object with only the named fields, where they are set.
pub fn only(object: &Value, keys: &[&str]) -> Value {
    let kept = object
        .entries()
        .filter(|(key, value)| value.is_set() && keys.contains(key));
    Value::Object(
        kept.map(|(key, value)| (key.to_owned(), value.clone()))
            .collect(),
    )
}

/// Returns one map with the fields of all the maps. Where they share a key, the later map wins.
pub fn union(maps: &[&Value]) -> Value {
    let mut all = json!({});
    maps.iter().for_each(|map| all.extend_with(map));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_that_differs_in_any_one_letter_is_not_found() {
        for length in 0..40 {
            let key = "a".repeat(length);
            let map = json!({&key: 1});
            assert_eq!(lookup(&map, &key), Some(&json!(1)));
            assert_eq!(lookup(&map, &format!("{key}a")), None);
            for at in 0..length {
                let other = format!("{}b{}", &key[..at], &key[at + 1..]);
                assert_eq!(lookup(&map, &other), None, "{other}");
            }
        }
    }
}
