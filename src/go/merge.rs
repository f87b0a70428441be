//! KServe's two ways to merge specs: a strategic merge, and a canary's inheritance from the stable
//! predictor. Merged lists must be in the same order as KServe's, since a new order restarts pods.

use crate::json::Json;
use serde_json::Value;
use std::collections::HashMap;

/// Returns the field that identifies an item, if the named list of a container or a pod merges item
/// by item.
fn merge_key(list: &str) -> Option<&'static str> {
    match list {
        "env" | "volumes" | "imagePullSecrets" | "resourceClaims" => Some("name"),
        "ports" => Some("containerPort"),
        "volumeMounts" => Some("mountPath"),
        "volumeDevices" => Some("devicePath"),
        _ => None,
    }
}

/// Returns the field that identifies an item in a merge of whole pods. This adds lists such as
/// `containers` to those of [`merge_key`].
fn merge_key_in_pod(list: &str) -> Option<&'static str> {
    match list {
        "containers" | "initContainers" | "ephemeralContainers" | "schedulingGates" => Some("name"),
        "hostAliases" => Some("ip"),
        "topologySpreadConstraints" => Some("topologyKey"),
        _ => merge_key(list),
    }
}

type MergeKey = fn(&str) -> Option<&'static str>;

/// Lays `overlay` over a container or a pod spec, as Kubernetes' strategic merge does.
pub fn strategic(base: &mut Value, overlay: &Value) {
    by_keys(base, overlay, merge_key);
}

/// Lays `overlay` over a value that holds whole pods, by a strategic merge in which the pods'
/// containers also merge by name.
pub(crate) fn with_pods(base: &mut Value, overlay: &Value) {
    by_keys(base, overlay, merge_key_in_pod);
}

fn by_keys(base: &mut Value, overlay: &Value, merge_key: MergeKey) {
    for (key, value) in overlay.entries() {
        match (base.get_mut(key), value, merge_key(key)) {
            (Some(below @ Value::Object(_)), Value::Object(_), _) => {
                by_keys(below, value, merge_key)
            }
            (Some(Value::Array(below)), Value::Array(above), Some(id)) => {
                *below = keyed(below, above, id, merge_key)
            }
            _ => base.set(key, value.clone()),
        }
    }
}

/// Merges two lists item by item, matching on the field `id`. The overlay's items keep their order.
/// An item that only the base has goes before an overlay item only if it preceded that item in the
/// base.
fn keyed(base: &[Value], overlay: &[Value], id: &str, merge_key: MergeKey) -> Vec<Value> {
    let in_base = first_by(base, id);
    let mut above: Vec<(Option<usize>, Value)> = Vec::new();
    let mut in_above = HashMap::new();
    for item in overlay {
        let index = *in_above.entry(&item[id]).or_insert_with(|| {
            let position = in_base.get(&item[id]).copied();
            above.push((
                position,
                position
                    .map(|index| base[index].clone())
                    .unwrap_or_default(),
            ));
            above.len() - 1
        });
        by_keys(&mut above[index].1, item, merge_key);
    }
    let untouched = |(_, below): &(usize, &Value)| !in_above.contains_key(&below[id]);
    let mut below = base.iter().enumerate().filter(untouched).peekable();
    let mut merged = Vec::with_capacity(base.len() + above.len());
    for (position, item) in above {
        while let Some((_, earlier)) =
            below.next_if(|(index, _)| position.is_some_and(|position| *index < position))
        {
            merged.push(earlier.clone());
        }
        merged.push(item);
    }
    merged.extend(below.map(|(_, item)| item.clone()));
    merged
}

/// Maps each value of the field `id` to the index of the first item that has it.
fn first_by<'a>(items: &'a [Value], id: &str) -> HashMap<&'a Value, usize> {
    items
        .iter()
        .enumerate()
        .rev()
        .map(|(index, item)| (&item[id], index))
        .collect()
}

/// Lays one container over another. An environment variable ends up with a `value` or a
/// `valueFrom`, whichever the overlay gave.
pub fn containers(base: &mut Value, overlay: &Value) {
    strategic(base, overlay);
    let given = overlay["env"].items();
    if given.is_empty() {
        return;
    }
    let by_name = first_by(given, "name");
    for variable in base.each("env") {
        if let Some(own) = by_name.get(&variable["name"]).map(|index| &given[*index]) {
            if own["valueFrom"].is_set() {
                variable.unset("value");
            } else if own["value"].is_set() {
                variable.unset("valueFrom");
            }
        }
    }
}

/// Lays a canary over the stable predictor: maps merge, lists replace, and an empty value overrides
/// nothing.
pub fn inherit(stable: &mut Value, canary: &Value) {
    for (key, value) in canary.entries() {
        let empty = *value == ""
            || *value == 0
            || *value == false
            || value.as_array().is_some_and(Vec::is_empty);
        match stable.get_mut(key) {
            Some(below @ Value::Object(_)) if value.is_object() => inherit(below, value),
            Some(_) if empty => {}
            _ => stable.set_some(key, value.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn merged(base: &str, overlay: &str) -> String {
        let env = |names: &str| {
            json!({
                "env": names.chars().map(|name| json!({"name": name})).collect::<Value>(),
            })
        };
        let mut container = env(base);
        strategic(&mut container, &env(overlay));
        container["env"]
            .items()
            .iter()
            .map(|variable| variable["name"].text())
            .collect()
    }

    #[test]
    fn orders_lists_as_kubernetes_does() {
        assert_eq!(merged("AB", "C"), "CAB");
        assert_eq!(merged("ABC", "B"), "ABC");
        assert_eq!(merged("ABC", "CA"), "BCA");
        assert_eq!(merged("ABC", "XBY"), "XABYC");
    }
}
