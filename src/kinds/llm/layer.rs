//! Normalizes the spec of a service or a config before a merge. It drops the empty values that
//! KServe's Go types cannot tell from unset fields.

use crate::{go, json::Json};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, json};

pub const SERVER_PODS: [&str; 4] = [
    "/template",
    "/worker",
    "/prefill/template",
    "/prefill/worker",
];
const SCHEDULER_POD: &str = "/router/scheduler/template";

/// The fields that are not pointers in Go, each as its parent's JSON pointer and its key. If such a
/// field is empty or false, it overrides nothing in a merge, so it is left out.
const BY_VALUE: [(&str, &str); 8] = [
    ("", "baseRefs"),
    ("/model", "uri"),
    ("/model/lora", "adapters"),
    ("/parallelism", "expert"),
    ("/prefill/parallelism", "expert"),
    ("/router/gateway", "refs"),
    ("/router/route/http", "refs"),
    ("/router/route/http/spec", "parentRefs"),
];

pub fn of(spec: &Value) -> Value {
    let mut spec = if spec.is_object() {
        spec.clone()
    } else {
        json!({})
    };
    for (holder, key) in BY_VALUE {
        if let Some(fields) = spec.pointer_mut(holder)
            && [json!(""), json!(false), json!([])].contains(&fields[key])
        {
            fields.unset(key);
        }
    }
    if let Some(model) = spec.get_mut("model") {
        respell_uri(model);
        let adapters = model.get_mut("lora").map(|lora| lora.each("adapters"));
        adapters.into_iter().flatten().for_each(respell_uri);
    }
    normalize_pods(&mut spec);
    spec
}

pub fn normalize_pods(spec: &mut Value) {
    for place in SERVER_PODS.into_iter().chain([SCHEDULER_POD]) {
        if let Some(pod) = spec.pointer_mut(place) {
            *pod = go::normalized(pod.take());
        }
    }
}

/// Rewrites the model's `uri` as Go prints a parsed URL: the scheme in lower case, and the path
/// escaped.
fn respell_uri(model: &mut Value) {
    const ESCAPED: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'\\')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    if let Some(uri) = model.get_mut("uri")
        && let Some((scheme, rest)) = uri.text().split_once("://")
    {
        let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let path = utf8_percent_encode(path, ESCAPED);
        *uri = format!("{}://{path}{query}", scheme.to_ascii_lowercase()).into();
    }
}
