//! Converts LLMInferenceServices and their configs between v1alpha1 and v1alpha2. A field that the
//! target version lacks is kept in an annotation.

use super::view::{AlphaPoolSpec, Llm, PoolSpec, Weights};
use crate::{
    json::{Json, only},
    object::Kind,
    text::quoted,
};
use serde_json::{Map, Value, json};
use std::borrow::Cow;

const CRITICALITY: &str = "internal.serving.kserve.io/model-criticality";
/// The annotation that keeps the adapters' criticalities, as a JSON object keyed by their index.
const ADAPTER_CRITICALITIES: &str = "internal.serving.kserve.io/lora-criticalities";
/// The annotation that keeps the fields that only v1alpha2 has, as a JSON object keyed by JSON
/// pointer. In a pointer, an adapter's name stands in place of its index.
const NEWER_FIELDS: &str = "kserve-usher/v1alpha2-fields";

const ADAPTERS: &str = "/spec/model/lora/adapters";
const POOL: &str = "/spec/router/scheduler/pool/spec";
const NEWER: [(&str, &str); 3] = [
    ("/spec", "kvCacheOffloading"),
    ("/spec/prefill", "kvCacheOffloading"),
    ("/spec/model", "confidential"),
];
pub const PICKER_PORT: i64 = 9002;

/// Converts a service or a config to the `apiVersion` given as `version`. Whatever needs no
/// conversion stays as it is, unknown fields included.
pub fn to(version: &str, mut object: Value) -> Result<Value, String> {
    let kind = Kind::of(&object).filter(|kind| kind.is_of_llm());
    let Some(kind) = kind.filter(|kind| kind.api_versions().any(|known| known == version)) else {
        return Err(format!(
            "usher cannot convert it to {}; it converts LLMInferenceService and \
             LLMInferenceServiceConfig between v1alpha1 and v1alpha2",
            quoted(version)
        ));
    };
    match (
        Llm::of(&object).is_v1alpha1(),
        version == kind.api_version(),
    ) {
        (true, true) => up(&mut object),
        (false, false) => down(&mut object),
        _ => {}
    }
    object.set("apiVersion", version);
    Ok(object)
}

/// Returns a service or a config in the stored version, v1alpha2. An object of another kind is
/// returned as it is.
pub fn to_stored(object: &Value) -> Cow<'_, Value> {
    let older = Some(object).filter(|object| Llm::of(object).is_v1alpha1());
    let converted = older.and_then(|it| to(Kind::LlmService.api_version(), it.clone()).ok());
    converted.map_or(Cow::Borrowed(object), Cow::Owned)
}

fn annotate(object: &mut Value, key: &str, text: String) {
    object.at("metadata").at("annotations").set(key, text);
}

fn take_annotation(object: &mut Value, key: &str) -> Option<String> {
    let text = object
        .annotation(key)
        .filter(|it| !it.is_empty())?
        .to_owned();
    let metadata = object.at("metadata");
    metadata.at("annotations").unset(key);
    if metadata.at("annotations").entries().next().is_none() {
        metadata.unset("annotations");
    }
    Some(text)
}

/// Removes an annotation and returns its value as JSON, or null if it is missing or malformed.
fn take_json(object: &mut Value, key: &str) -> Value {
    let text = take_annotation(object, key).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

fn keep_json(object: &mut Value, key: &str, entries: Map<String, Value>) {
    if !entries.is_empty() {
        annotate(object, key, Value::Object(entries).to_string());
    }
}

fn adapters(object: &mut Value) -> &mut [Value] {
    let list = object.pointer_mut(ADAPTERS).and_then(Value::as_array_mut);
    list.map_or(&mut [], Vec::as_mut_slice)
}

fn place_of(adapter: &Value) -> String {
    let name = Weights::of(adapter).name().text();
    format!("{ADAPTERS}/{name}/confidential")
}

fn up(object: &mut Value) {
    let take = |model: &mut Value| model.unset("criticality").filter(|it| it != "");
    if let Some(criticality) = object.pointer_mut("/spec/model").and_then(take) {
        annotate(object, CRITICALITY, criticality.text().to_owned());
    }
    let indexed = adapters(object).iter_mut().enumerate();
    let all = indexed.filter_map(|(index, adapter)| Some((index.to_string(), take(adapter)?)));
    let all = all.collect();
    keep_json(object, ADAPTER_CRITICALITIES, all);

    let newer = take_json(object, NEWER_FIELDS);
    for (holder, key) in NEWER {
        if let Some(fields) = object.pointer_mut(holder) {
            fields.set_some(key, newer[format!("{holder}/{key}")].clone());
        }
    }
    for adapter in adapters(object) {
        adapter.set_some("confidential", newer[place_of(adapter)].clone());
    }
    if let Some(pool) = object.pointer_mut(POOL) {
        let before = PoolSpec::of(&newer[POOL]);
        let mut converted = pool_up(AlphaPoolSpec::of(pool));
        converted.set_some("appProtocol", before.app_protocol().get());
        let first = |pool: PoolSpec<'_>| pool.target_ports().first().number().get();
        if first(before).is_some() && first(before) == first(PoolSpec::of(&converted)) {
            converted.set("targetPorts", before.target_ports().json().clone());
        }
        *pool = converted;
    }
    if let Some(status) = object.get_mut("status") {
        status.unset("router");
    }
}

fn down(object: &mut Value) {
    let criticality = take_annotation(object, CRITICALITY);
    if let Some(criticality) = criticality {
        let model = object.at("spec").at("model");
        model.set_default("uri", "");
        model.set("criticality", criticality);
    }
    let all = take_json(object, ADAPTER_CRITICALITIES);
    let mut newer = Map::new();
    for (index, adapter) in adapters(object).iter_mut().enumerate() {
        adapter.set_some("criticality", all[index.to_string()].as_str());
        newer.extend(
            adapter
                .unset("confidential")
                .map(|it| (place_of(adapter), it)),
        );
    }
    for (holder, key) in NEWER {
        let value = object.pointer_mut(holder).and_then(|it| it.unset(key));
        newer.extend(value.map(|value| (format!("{holder}/{key}"), value)));
    }
    if let Some(pool) = object.pointer_mut(POOL) {
        let spec = PoolSpec::of(pool);
        let is_http = spec.app_protocol().get().is_none_or(|it| it == "http");
        if !is_http || spec.target_ports().len() > 1 {
            newer.insert(POOL.into(), only(pool, &["appProtocol", "targetPorts"]));
        }
        *pool = pool_down(spec);
    }
    take_annotation(object, NEWER_FIELDS);
    keep_json(object, NEWER_FIELDS, newer);
    // v1alpha1 lacks these fields, and the controller writes them anew whenever they are missing.
    if let Some(status) = object.get_mut("status") {
        for key in ["appliedConfigs", "referencedBy", "router", "workloads"] {
            status.unset(key);
        }
        for address in status.each("addresses") {
            address.unset("models");
            address.unset("origin");
        }
    }
}

/// Takes an InferencePool's reference to its scheduler, and returns the fields that are the same in
/// both API versions, with their defaults filled in.
fn picker(reference: &Value) -> Value {
    let mut picker = only(reference, &["failureMode", "group", "kind", "name"]);
    picker.set_default("failureMode", "FailClose");
    picker.set_default("kind", "Service");
    picker
}

fn pool_up(pool: AlphaPoolSpec<'_>) -> Value {
    let mut reference = picker(pool.picker().json());
    let is_service = pool
        .picker()
        .kind()
        .filled()
        .is_none_or(|it| it == "Service");
    let port = pool.picker().alpha_port().get();
    let port = port.or(is_service.then_some(PICKER_PORT));
    reference.set_some("port", port.map(|number| json!({"number": number})));
    let mut converted = json!({"selector": {}, "endpointPickerRef": reference});
    let labels = pool.selector().json().clone();
    converted.at("selector").set_some("matchLabels", labels);
    let port = pool.target_port().get();
    converted.set_some("targetPorts", port.map(|it| json!([{"number": it}])));
    converted
}

pub fn pool_down(pool: PoolSpec<'_>) -> Value {
    let mut reference = picker(pool.picker().json());
    reference.set_some("portNumber", pool.picker().port().number().get());
    let mut converted = json!({"extensionRef": reference});
    converted.set_some("selector", pool.selector().match_labels().json().clone());
    let port = pool.target_ports().first().number();
    converted.set_some("targetPortNumber", port.get());
    converted
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, sample::subsequence};

    const OLD: &str = "serving.kserve.io/v1alpha1";
    const NEW: &str = "serving.kserve.io/v1alpha2";

    /// Generates services whose specs are patched with any subset of `parts`.
    fn service(version: &'static str, parts: Vec<Value>) -> impl Strategy<Value = Value> {
        let count = parts.len();
        subsequence(parts, 0..=count).prop_map(move |parts| {
            let mut spec = json!({"model": {"uri": "hf://a/b"}, "ofALaterRelease": 1});
            parts.iter().for_each(|it| json_patch::merge(&mut spec, it));
            let kind = Kind::LlmService.name();
            json!({"apiVersion": version, "kind": kind, "metadata": {"name": "a"}, "spec": spec})
        })
    }

    fn with_pool(spec: Value) -> Value {
        json!({"router": {"scheduler": {"pool": {"spec": spec}}}})
    }

    fn with_adapter(key: &str, value: Value) -> Value {
        json!({"model": {"lora": {"adapters": [{"name": "plain"}, {"name": "a/b", key: value}]}}})
    }

    fn newer() -> impl Strategy<Value = Value> {
        let picker = json!({"name": "p", "kind": "Service", "failureMode": "FailOpen", "port": {"number": 1}});
        let parts = vec![
            json!({"kvCacheOffloading": {"cpu": "1Gi"}}),
            json!({"prefill": {"kvCacheOffloading": {"cpu": "2Gi"}}}),
            json!({"model": {"confidential": {"enabled": true}}}),
            with_adapter("confidential", json!({"enabled": false})),
            with_pool(json!({
                "endpointPickerRef": picker,
                "selector": {"matchLabels": {"a": "b"}},
                "targetPorts": [{"number": 8000}, {"number": 8001}],
                "appProtocol": "kubernetes.io/h2c",
            })),
        ];
        service(NEW, parts)
    }

    fn older() -> impl Strategy<Value = Value> {
        let picker =
            json!({"name": "p", "kind": "Service", "failureMode": "FailOpen", "portNumber": 1});
        let parts = vec![
            json!({"model": {"criticality": "Critical"}}),
            with_adapter("criticality", json!("Sheddable")),
            with_pool(
                json!({"extensionRef": picker, "selector": {"a": "b"}, "targetPortNumber": 80}),
            ),
        ];
        service(OLD, parts)
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn nothing_is_lost_on_the_way_down_and_back(service in newer()) {
            let down = to(OLD, service.clone()).unwrap();
            prop_assert!(!down["spec"].to_string().contains("kvCacheOffloading"));
            prop_assert_eq!(to(NEW, down).unwrap(), service);
        }

        #[test]
        fn nothing_is_lost_on_the_way_up_and_back(service in older()) {
            let up = to(NEW, service.clone()).unwrap();
            prop_assert!(!up["spec"].to_string().contains("criticality"));
            prop_assert_eq!(to(OLD, up).unwrap(), service);
        }
    }
}
