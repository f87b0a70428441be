//! Editing a container's environment and resources.

use super::{
    keys,
    view::{Container, Resources},
};
use crate::json::Json;
use serde_json::{Value, json};

const GPU_RESOURCES: [&str; 4] = [
    "nvidia.com/gpu",
    "amd.com/gpu",
    "intel.com/gpu",
    "habana.ai/gaudi",
];

pub fn variable(name: &str, value: &str) -> Value {
    let mut variable = json!({"name": name});
    if !value.is_empty() {
        variable.set("value", value);
    }
    variable
}

pub fn from_secret(name: &str, secret: &str, key: &str) -> Value {
    json!({"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}})
}

pub trait ContainerJson {
    /// Returns the literal value of an environment variable, or `""` if it uses `valueFrom`.
    fn env(&self, name: &str) -> Option<&str>;
    /// Replaces the variable's value in place, or appends it.
    fn set_env(&mut self, name: &str, value: &str);
    /// Appends the environment variable, unless the container already has one of that name.
    fn default_env(&mut self, name: &str, value: &str);
    /// Whether any argument starts with the flag.
    fn has_flag(&self, flag: &str) -> bool;
    fn first_port(&self) -> Option<i64>;
}

impl ContainerJson for Value {
    fn env(&self, name: &str) -> Option<&str> {
        Container::of(self).variable(name)
    }

    fn set_env(&mut self, name: &str, value: &str) {
        match self.named_mut("env", name) {
            Some(existing) => {
                existing.unset("valueFrom");
                existing.unset("value");
                existing.extend_with(&variable(name, value));
            }
            None => self.list("env").push(variable(name, value)),
        }
    }

    fn default_env(&mut self, name: &str, value: &str) {
        self.add_named("env", variable(name, value));
    }

    fn has_flag(&self, flag: &str) -> bool {
        Container::of(self).has_flag(flag)
    }

    fn first_port(&self) -> Option<i64> {
        Container::of(self).first_port()
    }
}

/// Returns the names of the resources whose limit is below their request.
pub fn starved(resources: &Value) -> Vec<String> {
    Resources::of(resources)
        .starved()
        .map(str::to_owned)
        .collect()
}

/// Mends each limit that is below its request, in favour of what the user wrote (`own`). An
/// inherited limit rises to the user's request, and an inherited request drops to the user's limit.
pub fn yield_to(own: &Value, resources: &mut Value) {
    for name in starved(resources) {
        let own = Resources::of(own);
        match (
            own.requests().get(&name).json(),
            own.limits().get(&name).json(),
        ) {
            (request, Value::Null) if request.is_set() => {
                resources.at("limits").set(&name, request.clone())
            }
            (Value::Null, limit) if limit.is_set() => {
                resources.at("requests").set(&name, limit.clone())
            }
            _ => {}
        }
    }
}

/// Returns the resource names that count as GPUs: the usual ones, the config's, and those in the
/// `gpu-resource-types` annotation. Returns `None` if that annotation is not a JSON list of names.
pub fn gpu_resources(configured: &[String], annotations: &Value) -> Option<Vec<String>> {
    let mut names: Vec<String> = GPU_RESOURCES
        .map(str::to_owned)
        .into_iter()
        .chain(configured.iter().cloned())
        .collect();
    if let Some(text) = annotations[keys::GPU_RESOURCE_TYPES].filled() {
        let listed: Vec<String> = serde_json::from_str(text).ok()?;
        if listed.is_empty() || listed.iter().any(String::is_empty) {
            return None;
        }
        names.extend(listed);
    }
    Some(names)
}
