//! Recognizes the defaults that Knative's hook fills in. They differ from a Deployment's, and
//! depend on the rest of the pod.
//!
//! Only the defaults inside lists need to be named here. Elsewhere, a field that a hook added has
//! no field manager, so the merge keeps it anyway.

use super::defaults::{PROBE_HANDLERS, is_empty};
use crate::json::Json;
use serde_json::{Value, json};
use std::collections::HashSet;

/// What must be known of the wanted pod to tell Knative's defaults.
#[derive(Default)]
pub struct Revision<'a> {
    has_sidecars: bool,
    /// The names of the volumes that may be written to. Knative mounts every other volume
    /// read-only.
    writable: HashSet<&'a str>,
}

/// Whether a field is a Knative default that stays valid after any edit, and so is always kept.
/// Knative sets `enableServiceLinks` only on a create, so that field would not come back if
/// removed.
pub fn is_lasting_default(at: &str, key: &str, value: &Value) -> bool {
    match (at, key) {
        ("metadata", "creationTimestamp") => true,
        ("spec", "enableServiceLinks") => *value == false,
        ("spec", "traffic") => *value == json!([{"latestRevision": true, "percent": 100}]),
        _ => false,
    }
}

/// Whether a field's default comes from Knative's `config-defaults`. Such a default may not fit
/// beside a new timeout.
pub fn is_configured(at: &str, key: &str) -> bool {
    at == "spec"
        && [
            "containerConcurrency",
            "idleTimeoutSeconds",
            "responseStartTimeoutSeconds",
            "timeoutSeconds",
        ]
        .contains(&key)
}

impl<'a> Revision<'a> {
    pub fn new(pod: &'a Value) -> Revision<'a> {
        let is_writable = |volume: &&Value| {
            volume["emptyDir"].is_set() || volume["persistentVolumeClaim"].is_set()
        };
        Revision {
            has_sidecars: pod["containers"].items().len() > 1,
            writable: pod["volumes"]
                .items()
                .iter()
                .filter(is_writable)
                .map(|volume| volume["name"].text())
                .collect(),
        }
    }

    /// Whether Knative would put `key: value` beside the wanted `siblings`.
    pub fn is_default(&self, at: &str, key: &str, value: &Value, siblings: &Value) -> bool {
        match (at, key) {
            ("containers" | "initContainers", "name") => {
                value == ""
                    || value.text().starts_with("user-container")
                    || value.text().starts_with("init-container")
            }
            ("containers" | "initContainers", "resources") => is_empty(value),
            ("containers", "readinessProbe") => {
                let serves = !self.has_sidecars || siblings["ports"].is_set();
                serves
                    && value.entries().all(|(key, value)| {
                        self.is_default("readinessProbe", key, value, &Value::Null)
                    })
            }
            ("readinessProbe", "tcpSocket") => {
                value
                    .entries()
                    .all(|(key, port)| key == "port" && *port == 0)
                    && PROBE_HANDLERS
                        .iter()
                        .all(|handler| siblings[handler].is_null())
            }
            ("readinessProbe", "successThreshold") => *value == 1,
            ("readinessProbe", "failureThreshold") => {
                *value == 3 && siblings["periodSeconds"].is_set()
            }
            ("readinessProbe", "timeoutSeconds") => {
                *value == 1 && siblings["periodSeconds"].is_set()
            }
            ("grpc", "service") => value == "",
            ("volumeMounts", "readOnly") => {
                *value == true && !self.writable.contains(siblings["name"].text())
            }
            ("ports", "protocol") => value == "TCP",
            ("spec", "containerConcurrency") => *value == 0,
            ("spec", "timeoutSeconds") => *value == 300,
            _ => false,
        }
    }
}
