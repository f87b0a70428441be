//! The values that the API server, a CRD or Knative's hook fills in. Finding one on a live child is no drift.
//!
//! A default that is missing here costs one write that changes nothing, once per start of usher.

use crate::api::{Json, Kind};
use serde_json::{Value, json};

/// Fields that cannot change once the API server has chosen them.
pub fn is_allocated(kind: Kind, at: &str, key: &str) -> bool {
    kind == Kind::Service && at == "spec" && ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"].contains(&key)
}

/// Whether `key: value`, found under `at` beside the wanted `siblings`, would come back if it were removed.
pub fn is_default(kind: Kind, at: &str, key: &str, value: &Value, siblings: &Value) -> bool {
    match (kind, at, key) {
        (_, "metadata", "creationTimestamp") => true,
        (Kind::Service, _, _) => is_allocated(kind, at, key) || of_service(at, key, value),
        // An autoscaler's choice, or a person's.
        (Kind::Deployment, "spec", "replicas") => true,
        (Kind::Deployment, "spec", "revisionHistoryLimit") => *value == 10,
        (Kind::Deployment, "spec", "progressDeadlineSeconds") => *value == 600,
        (Kind::Deployment, _, _) => of_pod(at, key, value, siblings),
        (Kind::Autoscaler, "behavior", _) => of_behavior(key, value),
        (Kind::KnativeService, _, _) => of_revision(at, key, value, siblings),
        // The operator's hook and the CRD fill in many fields that usher never sets, and they differ by version.
        (Kind::Collector, _, _) => !["limits", "requests", "resources", "annotations"].contains(&at),
        _ => false,
    }
}

fn of_service(at: &str, key: &str, value: &Value) -> bool {
    let defaults = [("type", "ClusterIP"), ("sessionAffinity", "None"), ("internalTrafficPolicy", "Cluster")];
    at == "spec" && defaults.contains(&(key, value.text()))
}

fn is_empty(value: &Value) -> bool {
    value.as_object().is_some_and(serde_json::Map::is_empty)
}

fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    match name.rsplit('/').next().and_then(|last| last.split_once(':')) {
        Some((_, "latest")) => "Always",
        None if digest.is_empty() => "Always",
        _ => "IfNotPresent",
    }
}

fn of_probe(key: &str, value: &Value) -> bool {
    let defaults = [("timeoutSeconds", 1), ("periodSeconds", 10), ("successThreshold", 1), ("failureThreshold", 3)];
    defaults.iter().any(|(name, default)| *name == key && value == default)
}

fn of_pod(at: &str, key: &str, value: &Value, siblings: &Value) -> bool {
    match (at, key) {
        ("spec", "dnsPolicy") => value == "ClusterFirst",
        ("spec", "restartPolicy") => value == "Always",
        ("spec", "schedulerName") => value == "default-scheduler",
        ("spec", "securityContext") => is_empty(value),
        ("spec", "terminationGracePeriodSeconds") => *value == 30,
        ("spec", "serviceAccount") => *value == siblings["serviceAccountName"],
        ("spec", "serviceAccountName") => *value == siblings["serviceAccount"],
        ("containers" | "initContainers", "imagePullPolicy") => value == pull_policy(siblings["image"].text()),
        ("containers" | "initContainers", "resources") | ("volumes", "emptyDir") => {
            is_empty(value) && (at != "volumes" || siblings.entries().count() == 1)
        }
        ("containers" | "initContainers", "terminationMessagePath") => value == "/dev/termination-log",
        ("containers" | "initContainers", "terminationMessagePolicy") => value == "File",
        ("livenessProbe" | "readinessProbe" | "startupProbe", _) => of_probe(key, value),
        ("ports", "protocol") => value == "TCP",
        ("httpGet", "path") => value == "/",
        ("httpGet", "scheme") => value == "HTTP",
        ("grpc", "service") | ("hostPath", "type") => value == "",
        ("fieldRef", "apiVersion") => value == "v1",
        ("fileKeyRef", "optional") => *value == false,
        ("secret" | "configMap" | "downwardAPI" | "projected", "defaultMode") => *value == 0o644,
        ("serviceAccountToken", "expirationSeconds") => *value == 3600,
        ("image", "pullPolicy") => value == pull_policy(siblings["reference"].text()),
        ("volumeClaimTemplate", "metadata") => value.entries().all(|(_, field)| field.is_null()),
        ("spec", "volumeMode") => value == "Filesystem",
        _ => false,
    }
}

fn of_behavior(direction: &str, value: &Value) -> bool {
    let percent = json!({"type": "Percent", "value": 100, "periodSeconds": 15});
    let pods = json!({"type": "Pods", "value": 4, "periodSeconds": 15});
    *value
        == match direction {
            "scaleUp" => json!({"stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": [pods, percent]}),
            _ => json!({"selectPolicy": "Max", "policies": [percent]}),
        }
}

/// Only what is inside lists needs naming. Elsewhere, a field that a hook added has no manager and is kept for that reason.
fn of_revision(at: &str, key: &str, value: &Value, siblings: &Value) -> bool {
    let is_plain_probe =
        |probe: &Value| probe.entries().all(|(key, value)| of_revision("readinessProbe", key, value, &Value::Null));
    match (at, key) {
        ("containers" | "initContainers", "name") => {
            value == "" || value.text().starts_with("user-container") || value.text().starts_with("init-container")
        }
        ("containers" | "initContainers", "resources") => is_empty(value),
        ("containers", "readinessProbe") => is_plain_probe(value),
        ("readinessProbe", "tcpSocket") => {
            value["port"].as_i64().unwrap_or(0) == 0 && siblings["httpGet"].is_null() && siblings["exec"].is_null()
        }
        ("livenessProbe" | "readinessProbe" | "startupProbe", _) => of_probe(key, value),
        ("ports", "protocol") => value == "TCP",
        ("spec", "containerConcurrency") => *value == 0,
        ("spec", "enableServiceLinks") => *value == false,
        ("spec", "timeoutSeconds") => *value == 300,
        ("spec", "traffic") => *value == json!([{"latestRevision": true, "percent": 100}]),
        _ => false,
    }
}
