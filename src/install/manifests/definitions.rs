//! usher's own CRDs, for a cluster that has none of KServe's. They preserve every field that
//! KServe's CRDs preserve.

use super::options::{Options, kept};
use crate::{
    json::Json,
    kinds::{
        self,
        row::{Column, Definition, Descriptions, column},
        shape_of,
    },
    object::{
        Kind,
        legacy::LEGACY,
        schema::{
            Shape,
            shape::{QUANTITY_PATTERN, list_keys},
        },
    },
};
use serde_json::{Value, json};

const AGE: Column = column("Age", "date", ".metadata.creationTimestamp");

/// The descriptions of the fields that mean the same in every kind.
#[rustfmt::skip]
const SHARED: Descriptions = &[
    ("status", "What usher has found. Ready means that some version serves, and LatestDeploymentReady that the latest edit does."),
    ("minReplicas", "The fewest pods; 1 unless given. 0 scales to zero, with Knative or KEDA."),
    ("maxReplicas", "The most pods."),
    ("scaleMetric", "What to scale on: cpu or memory, and with Knative also concurrency or rps."),
    ("scaleTarget", "The value of scaleMetric to aim for in each pod."),
    ("timeout", "How many seconds a request may take."),
];

pub fn all(options: &Options) -> Vec<Value> {
    let rows = kinds::enabled(options.features).filter(|row| options.reach().covers(row.kind));
    rows.filter_map(|row| Some(definition(row.kind, row.definition.as_ref()?, options)))
        .collect()
}

fn definition(kind: Kind, own: &Definition, options: &Options) -> Value {
    let mut root = schema("", shape_of(kind));
    describe(&mut root, own.descriptions, "");
    root.at("properties")
        .set("metadata", json!({"type": "object"}));
    let mut version = json!({
        "name": kind.version(),
        "served": true,
        "storage": true,
        "schema": {"openAPIV3Schema": root},
    });
    let mut names = json!({
        "kind": kind.name(),
        "listKind": format!("{kind}List"),
        "plural": kind.plural(),
        "singular": kind.name().to_lowercase(),
    });
    names.set_some("shortNames", own.short_name.map(|short| [short]));
    if own.has_status {
        version.set("subresources", json!({"status": {}}));
    }
    if !own.columns.is_empty() {
        let written = |column: &Column| {
            json!({
                "name": column.name,
                "type": column.json_type,
                "jsonPath": column.path,
            })
        };
        let columns = own.columns.iter().chain([&AGE]).map(written);
        version.set("additionalPrinterColumns", columns.collect::<Value>());
    }
    let scope = if kind.is_namespaced() {
        "Namespaced"
    } else {
        "Cluster"
    };
    let spec =
        json!({"group": kind.group(), "names": names, "scope": scope, "versions": [version]});
    options.object(Kind::Crd, &kind.resource(), kept(json!({"spec": spec})))
}

/// Adds descriptions to the schema of the field at `path`, and to all below it. `path` is dotted,
/// with no index.
fn describe(schema: &mut Value, own: Descriptions, path: &str) {
    let fits = |end: &str| {
        path.strip_suffix(end)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    let found = own.iter().chain(SHARED).find(|(end, _)| fits(end));
    schema.set_some("description", found.map(|(_, text)| *text));
    // The items of a list or a map share its path.
    let inner = ["items", "additionalProperties"]
        .into_iter()
        .find(|key| schema.get(key).is_some());
    let holder = match inner {
        Some(key) => schema.at(key),
        None => schema,
    };
    let fields = holder.get_mut("properties").and_then(Value::as_object_mut);
    for (name, field) in fields.into_iter().flatten() {
        describe(field, own, format!("{path}.{name}").trim_start_matches('.'));
    }
}

/// Returns the OpenAPI schema of the field named `at`. The bulkiest fields, such as `affinity`,
/// accept any object, which keeps a CRD small enough for `kubectl apply`. The hooks still check the
/// types in those fields.
fn schema(at: &str, shape: &Shape) -> Value {
    let bulky = ["affinity", "ephemeralContainers", "volumes"].contains(&at)
        || LEGACY.iter().any(|legacy| legacy.key == at);
    let either = || {
        json!({
            "anyOf": [{"type": "integer"}, {"type": "string"}],
            "x-kubernetes-int-or-string": true,
        })
    };
    let opaque = || json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    match shape {
        Shape::Any => opaque(),
        Shape::Object(_) if bulky => opaque(),
        Shape::Bool => json!({"type": "boolean"}),
        Shape::Integer { min, max } => {
            let mut integer = json!({
                "type": "integer",
                "format": if *max > i32::MAX.into() { "int64" } else { "int32" },
            });
            integer.set_some("minimum", (*min >= 0).then_some(*min));
            integer.set_some("maximum", (*max < i32::MAX.into()).then_some(*max));
            integer
        }
        Shape::Text => json!({"type": "string"}),
        Shape::Choice(choices) => json!({"type": "string", "enum": choices}),
        Shape::IntOrText => either(),
        Shape::Quantity => {
            let mut quantity = either();
            quantity.set("pattern", QUANTITY_PATTERN);
            quantity
        }
        Shape::List(item) => {
            let mut list = json!({"type": "array", "items": schema(at, item)});
            let Some(keys) = list_keys(at) else {
                return list;
            };
            list.extend_with(
                &json!({"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys}),
            );
            list
        }
        Shape::Map(item) => json!({"type": "object", "additionalProperties": schema("", item)}),
        Shape::Object(fields) => {
            let mut object = json!({"type": "object"});
            for (name, field) in fields.iter() {
                let mut property = schema(name, &field.shape);
                property.set_some("default", field.default.clone());
                object.at("properties").set(name, property);
                if field.required {
                    object.list("required").push(name.as_str().into());
                }
            }
            object
        }
    }
}
