//! The shapes of Kubernetes' own types, taken from `k8s-openapi`.

use super::shape::{Field, Shape};
use crate::json::Json;
use k8s_openapi::{
    api::{
        apps::v1::DeploymentStrategy, autoscaling::v2::HorizontalPodAutoscalerBehavior,
        core::v1::PodSpec,
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use schemars::SchemaGenerator;
use serde_json::{Map, Value};
use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

pub const INT32: Shape = Shape::Integer {
    min: i32::MIN as i64,
    max: i32::MAX as i64,
};
pub const INT64: Shape = Shape::Integer {
    min: i64::MIN,
    max: i64::MAX,
};

/// Returns the shape of a Kubernetes type, or `Shape::Any` if it is unknown. `name` is the last
/// part of the type's name, such as `Container`.
pub fn shape(name: &str) -> Shape {
    static ALL: LazyLock<Builtin> = LazyLock::new(Builtin::load);
    ALL.get(name)
}
pub struct Builtin(BTreeMap<String, Shape>);

impl Builtin {
    fn load() -> Builtin {
        let mut generator = SchemaGenerator::default();
        generator.subschema_for::<PodSpec>();
        generator.subschema_for::<ObjectMeta>();
        generator.subschema_for::<DeploymentStrategy>();
        generator.subschema_for::<HorizontalPodAutoscalerBehavior>();
        let definitions = generator.take_definitions(false);
        let mut builtin = Builtin(BTreeMap::new());
        for name in definitions.keys() {
            builtin.definition(name, &definitions);
        }
        builtin
    }

    fn get(&self, name: &str) -> Shape {
        self.0.get(name).cloned().unwrap_or(Shape::Any)
    }

    fn definition(&mut self, full_name: &str, definitions: &Map<String, Value>) -> Shape {
        let name = full_name.rsplit('.').next().unwrap_or_default();
        if !self.0.contains_key(name) {
            let shape = match (name, definitions.get(full_name)) {
                ("Quantity", _) => Shape::Quantity,
                ("IntOrString", _) => Shape::IntOrText,
                (_, Some(schema)) => self.convert(name, schema, definitions),
                (_, None) => Shape::Any,
            };
            self.0.insert(name.to_owned(), shape);
        }
        self.get(name)
    }

    fn convert(&mut self, owner: &str, schema: &Value, definitions: &Map<String, Value>) -> Shape {
        if let Some(reference) = schema["$ref"]
            .as_str()
            .or(schema["allOf"][0]["$ref"].as_str())
        {
            return self.definition(
                reference.rsplit('/').next().unwrap_or_default(),
                definitions,
            );
        }
        match schema["type"].text() {
            "boolean" => Shape::Bool,
            "integer" if schema["format"] == "int32" => INT32,
            "integer" => INT64,
            "string" => Shape::Text,
            "array" => Shape::List(Arc::new(self.convert(owner, &schema["items"], definitions))),
            "object" if schema["additionalProperties"].is_object() => Shape::Map(Arc::new(
                self.convert(owner, &schema["additionalProperties"], definitions),
            )),
            "object" if schema["properties"].is_object() => {
                let fields = schema["properties"].entries().map(|(key, property)| {
                    // KServe's CRDs leave these to be filled in: a lone container's name, and a
                    // probe's port.
                    let relaxed = matches!(
                        (owner, key),
                        ("Container", "name") | ("PodSpec", "containers") | (_, "port")
                    );
                    let required =
                        !relaxed && schema["required"].items().iter().any(|name| name == key);
                    let default = match (owner, key) {
                        ("ContainerPort", "protocol") => Some("TCP".into()),
                        ("GRPCAction", "service") => Some("".into()),
                        _ => None,
                    };
                    (
                        key.to_owned(),
                        Field {
                            shape: self.convert(owner, property, definitions),
                            required,
                            default,
                        },
                    )
                });
                Shape::Object(Arc::new(fields.collect()))
            }
            _ => Shape::Any,
        }
    }
}
