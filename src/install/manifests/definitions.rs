//! usher's own CRDs, for a cluster that has none of KServe's. They keep every field that those
//! keep.

use super::options::Options;
use crate::{
    json::Json,
    object::{
        Kind,
        schema::{Shape, shape_of},
        service::LEGACY,
    },
};
use serde_json::{Value, json};

const QUANTITY: &str = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$";

pub fn all(options: &Options) -> Vec<Value> {
    Kind::DEFINED
        .into_iter()
        .filter(|kind| options.modelmesh || *kind != Kind::Predictor)
        .filter(|kind| kind.is_namespaced() || options.is_cluster_scoped())
        .map(|kind| definition(kind, options))
        .collect()
}

fn definition(kind: Kind, options: &Options) -> Value {
    let mut root = schema("", shape_of(kind));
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
    let (short, columns) = presentation(kind);
    names.set_some("shortNames", short.map(|short| [short]));
    if short.is_some() || kind == Kind::Predictor {
        version.set("subresources", json!({"status": {}}));
    }
    let columns = columns
        .iter()
        .map(|(name, kind, path)| json!({"name": name, "type": kind, "jsonPath": path}));
    version.set_some(
        "additionalPrinterColumns",
        Some(columns.collect::<Vec<_>>()).filter(|columns| !columns.is_empty()),
    );
    let scope = if kind.is_namespaced() {
        "Namespaced"
    } else {
        "Cluster"
    };
    // Deleting a CRD deletes every model, so neither Helm nor Argo CD may do it in passing.
    let kept = json!({
        "helm.sh/resource-policy": "keep",
        "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
    });
    let spec =
        json!({"group": kind.group(), "names": names, "scope": scope, "versions": [version]});
    options.object(
        Kind::Definition,
        &kind.resource(),
        json!({"metadata": {"annotations": kept}, "spec": spec}),
    )
}

/// The short name of a kind, and the columns of `kubectl get`.
fn presentation(
    kind: Kind,
) -> (
    Option<&'static str>,
    Vec<(&'static str, &'static str, String)>,
) {
    let text = |name, path: &str| (name, "string", path.to_owned());
    let served = || {
        vec![
            text("URL", ".status.url"),
            text("Ready", ".status.conditions[?(@.type=='Ready')].status"),
        ]
    };
    let traffic = |test: &str, field: &str| {
        format!(".status.components.predictor.traffic[?(@.{test})].{field}")
    };
    let previous = "tag=='prev'";
    let latest = "latestRevision==true";
    let (short, mut columns) = match kind {
        Kind::InferenceService => {
            let revisions = vec![
                ("Prev", "integer", traffic(previous, "percent")),
                ("Latest", "integer", traffic(latest, "percent")),
                (
                    "PrevRolledoutRevision",
                    "string",
                    traffic(previous, "revisionName"),
                ),
                (
                    "LatestReadyRevision",
                    "string",
                    traffic(latest, "revisionName"),
                ),
            ];
            (Some("isvc"), [served(), revisions].concat())
        }
        Kind::InferenceGraph => (Some("ig"), served()),
        Kind::TrainedModel => (Some("tm"), served()),
        Kind::Predictor => {
            let states = [
                ("ActiveModel", "activeModelState"),
                ("TargetModel", "targetModelState"),
                ("Transition", "transitionStatus"),
            ];
            let first = [
                text("Type", ".spec.modelType.name"),
                ("Available", "boolean", ".status.available".to_owned()),
            ];
            (
                None,
                first
                    .into_iter()
                    .chain(states.map(|(name, field)| text(name, &format!(".status.{field}"))))
                    .collect(),
            )
        }
        Kind::ClusterStorageContainer => return (None, Vec::new()),
        _ => {
            let disabled = ("Disabled", "boolean", ".spec.disabled".to_owned());
            (
                None,
                vec![
                    disabled,
                    text("ModelType", ".spec.supportedModelFormats[*].name"),
                    text("Containers", ".spec.containers[*].name"),
                ],
            )
        }
    };
    columns.push(("Age", "date", ".metadata.creationTimestamp".to_owned()));
    (short, columns)
}

/// `at` is the name of the field. The bulkiest types are stored without a schema, which keeps a CRD
/// small enough for
/// `kubectl apply`; the hooks check their types all the same.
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
            quantity.set("pattern", QUANTITY);
            quantity
        }
        Shape::List(item) => {
            let mut list = json!({"type": "array", "items": schema(at, item)});
            let keys: &[&str] = match at {
                "env" => &["name"],
                "ports" => &["containerPort", "protocol"],
                "volumeMounts" => &["mountPath"],
                _ => return list,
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
