//! Validates an install's values, and gives Helm the rules for them as a JSON Schema.

use super::{
    image::{self, ImageParts},
    view::Values,
};
use crate::{
    json::Json,
    object::{
        FieldPath, Findings,
        names::{self, Image},
        schema::{Field, Shape, Strictness, rules::INVALID_VALUE, shape::QUANTITY_PATTERN},
        view::View,
    },
    text::quoted,
};
use serde_json::{Value, json};

/// The label that the Deployment's selector uses, which `podLabels` therefore may not set.
const OWN_LABEL: &str = "app.kubernetes.io/name";

/// Returns the faults in an install's values, which must have their defaults already.
pub fn check(values: &Value) -> Findings {
    let mut out = Findings::default();
    let mut shape = Values::shape();
    if !Values::of(values).image().json().is_string() {
        shape = shape.with([("image", Field::of(ImageParts::shape()))]);
    }
    shape.check(values, Strictness::Schema, &mut out);
    if out.refuses() {
        return out;
    }
    let values = Values::of(values);
    let mut refuse =
        |path: &str, fault: String| out.report(INVALID_VALUE, FieldPath::new(path), fault);
    let registry = values.registry().text();
    let tag = ImageParts::of(values.image().json()).tag().json();
    let own = image::reference(values.image().json(), registry);
    if registry.contains("://") || !Image::of(&image::mirrored("image", registry)).is_valid() {
        refuse(
            "registry",
            "must be a host, and perhaps a path, with no scheme".into(),
        );
    } else if !(tag.is_null() || tag.is_string() || tag.is_i64()) {
        refuse("image.tag", "must be a string; put it in quotes".into());
    } else if !Image::of(&own).is_valid() {
        refuse(
            "image",
            format!("{} is no image reference; correct it", quoted(&own)),
        );
    }
    for name in values
        .watch_namespaces()
        .texts()
        .filter(|name| !names::is_dns_label(name))
    {
        refuse(
            "watchNamespaces",
            format!("{} is no namespace's name; correct it", quoted(name)),
        );
    }
    for (key, value) in values.pod_labels().iter() {
        if key == OWN_LABEL || !names::is_qualified(key) || !names::is_label_value(value.text()) {
            refuse(
                "podLabels",
                format!("{} is no label that can be set; change it", quoted(key)),
            );
        }
    }
    let [hook, metrics, probe] = [
        values.webhook_port(),
        values.metrics_port(),
        values.probe_port(),
    ]
    .map(|it| it.get());
    if hook == metrics || hook == probe || metrics == probe {
        refuse(
            "webhookPort",
            "must differ from metricsPort and probePort, as must those".into(),
        );
    }
    out
}

pub fn json_schema() -> Value {
    let mut root = schema_of(&Values::shape());
    root.set("$schema", "http://json-schema.org/draft-07/schema#");
    let all = root.at("properties");
    let mut image = schema_of(&ImageParts::shape());
    image.list("type").push("string".into());
    image
        .at("properties")
        .at("tag")
        .set("type", ["string", "integer", "null"]);
    all.set("image", image);
    all.at("registry")
        .set("pattern", "^([A-Za-z0-9.-]+(:[0-9]+)?(/[a-z0-9._-]+)*/?)?$");
    all.at("podLabels").at("properties").set(OWN_LABEL, false);
    let namespace = all.at("watchNamespaces").at("items");
    namespace.set("pattern", "^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$");
    root
}

/// Returns the JSON Schema of a shape. Anything may be null, which is how Helm unsets a value.
fn schema_of(shape: &Shape) -> Value {
    let of_type = |name: &str| json!({"type": [name, "null"]});
    let with = |name: &str, more: Value| {
        let mut schema = of_type(name);
        schema.extend_with(&more);
        schema
    };
    match shape {
        Shape::Any => json!({}),
        Shape::Bool => of_type("boolean"),
        Shape::Text => of_type("string"),
        Shape::Integer { min, max } if *min >= 0 => {
            with("integer", json!({"minimum": min, "maximum": max}))
        }
        Shape::Integer { .. } => of_type("integer"),
        Shape::Choice(choices) => {
            let choices = choices.iter().copied().map(Some).chain([None]);
            json!({"enum": Vec::from_iter(choices)})
        }
        Shape::IntOrText => json!({"type": ["integer", "string", "null"]}),
        Shape::Quantity => {
            json!({"type": ["number", "string", "null"], "pattern": QUANTITY_PATTERN})
        }
        Shape::List(item) => with("array", json!({"items": schema_of(item)})),
        Shape::Map(item) => with("object", json!({"additionalProperties": schema_of(item)})),
        Shape::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(name, field)| (name, schema_of(&field.shape)));
            with(
                "object",
                json!({"properties": Value::from_iter(fields), "additionalProperties": false}),
            )
        }
    }
}
