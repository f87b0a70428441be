//! Describes KServe's Go types for an LLMInferenceService, as Go templates see them: the Go name of
//! each field, and which fields are pointers.

use super::view::Spec;
use crate::{
    go::{
        encoding::is_plain,
        template::datum::{Described, Form, Type},
    },
    json::Json,
    object::{
        schema::{Field, Shape},
        view::{Flag, Metadata, Node, Text, View, views},
    },
};
use serde_json::Value;
use std::sync::LazyLock;

views! {
    /// The data that a template sees as `.`. Go embeds the metadata, so its fields are at the top
    /// level too.
    pub TemplateData(Metadata) {
        api_version: Text = "apiVersion",
        global_config: GlobalConfig = "globalConfig",
        kind: Text = "kind",
        metadata: Metadata = "objectMeta",
        spec: Spec = "spec",
        status: Node = "status",
    }

    pub GlobalConfig(Node) {
        enable_tls: Flag = "enableTLS",
        gateway_name: Text = "ingressGatewayName",
        gateway_namespace: Text = "ingressGatewayNamespace",
        header: Text = "modelBasedRoutingHeaderName",
        pool: Text = "inferencePoolNamespacedName",
        system_namespace: Text = "systemNamespace",
    }
}

/// The Go structs that are embedded in others. In JSON, their fields appear directly in the
/// enclosing object.
const EMBEDDED: &[&str] = &[
    "ActuatorSpec",
    "LocalObjectReference",
    "ProbeHandler",
    "TypeMeta",
    "UntypedObjectReference",
    "VolumeSource",
    "WorkloadSpec",
];

/// The words that a Go field name has in capitals when its JSON key begins with them. For example,
/// the key `uri` is the field `URI`.
const INITIALISMS: &[&str] = &[
    "api", "cpu", "csi", "dns", "grpc", "hpa", "http", "ip", "keda", "kv", "nfs", "os", "pvc",
    "tcp", "tty", "uid", "uri", "url", "wva",
];

const BY_VALUE: &[&str] = &[
    "enableTLS",
    "expert",
    "generation",
    "globalConfig",
    "model",
    "objectMeta",
    "resources",
    "status",
];

const OPTIONAL_TEXTS: &[&str] = &[
    "exporter",
    "exporterEndpoint",
    "group",
    "resourceId",
    "runtimeClassName",
    "sampler",
    "samplerArg",
    "sectionName",
];

/// Returns the Go type of [`TemplateData`].
pub fn root() -> Type<'static> {
    static SHAPE: LazyLock<Shape> = LazyLock::new(TemplateData::shape);
    by_value(&SHAPE)
}

fn by_value(shape: &Shape) -> Type<'_> {
    Type {
        described: shape,
        is_pointer: false,
    }
}

fn is_named(key: &str, name: &str) -> bool {
    if !key.eq_ignore_ascii_case(name) || !key.is_ascii() {
        return false;
    }
    let word = key.split(char::is_uppercase).next().unwrap_or_default();
    let capitals = match word {
        "lora" => return name == "LoRA",
        _ if INITIALISMS.contains(&word) => word.len(),
        _ => key.len().min(1),
    };
    name == key[..capitals].to_ascii_uppercase() + &key[capitals..]
}

fn is_pointer(key: &str, field: &Field, is_of_model: bool) -> bool {
    match field.shape {
        _ if field.required || BY_VALUE.contains(&key) => false,
        Shape::List(_) | Shape::Map(_) | Shape::Quantity | Shape::IntOrText => false,
        Shape::Text | Shape::Choice(_) => {
            OPTIONAL_TEXTS.contains(&key) || (is_of_model && key == "name")
        }
        Shape::Bool | Shape::Integer { .. } => !is_plain(key),
        Shape::Object(_) | Shape::Any => true,
    }
}

impl Described for Shape {
    fn form(&self) -> Form {
        match self {
            Shape::Any | Shape::IntOrText => Form::Open,
            Shape::Bool => Form::Bool,
            Shape::Integer { .. } => Form::Int,
            Shape::Text | Shape::Choice(_) | Shape::Quantity => Form::Text,
            Shape::List(_) => Form::List,
            Shape::Map(_) => Form::Map,
            Shape::Object(_) => Form::Struct,
        }
    }

    fn field<'a>(&'a self, of: &'a Value, name: &str) -> Option<(&'a Value, Type<'a>)> {
        match self {
            Shape::Object(_) if EMBEDDED.contains(&name) => Some((of, by_value(self))),
            Shape::Object(fields) => {
                let (key, field) = fields.iter().find(|(key, _)| is_named(key, name))?;
                let known = Type {
                    described: &field.shape,
                    is_pointer: is_pointer(key, field, fields.contains_key("uri")),
                };
                Some((&of[key], known))
            }
            Shape::Any => {
                let found = of
                    .entries()
                    .find(|(key, _)| *key == name || is_named(key, name));
                Some((found.map_or(&Value::Null, |it| it.1), by_value(self)))
            }
            _ => None,
        }
    }

    fn item(&self) -> Type<'_> {
        match self {
            Shape::List(item) | Shape::Map(item) => by_value(item),
            _ => by_value(&Shape::Any),
        }
    }
}
