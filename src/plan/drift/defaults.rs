//! The values that the API server or a CRD fills in. Finding one on a live child is no drift.
//!
//! A default that is missing here costs one write that changes nothing.

use crate::{json::Json, object::Kind};
use serde_json::{Value, json};

pub const PROBE_HANDLERS: [&str; 4] = ["exec", "grpc", "httpGet", "tcpSocket"];

/// Fields that cannot change once the API server has chosen them.
pub fn is_allocated(kind: Kind, at: &str, key: &str) -> bool {
    kind == Kind::Service
        && at == "spec"
        && ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"].contains(&key)
}

/// Whether `key: value`, found under `at` beside the wanted `siblings`, would come back if it were
/// removed.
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
        // The operator's hook and the CRD fill in many fields that usher never sets, and they
        // differ by version.
        (Kind::Collector, _, _) => {
            !["limits", "requests", "resources", "annotations"].contains(&at)
        }
        _ => false,
    }
}

fn of_service(at: &str, key: &str, value: &Value) -> bool {
    let defaults = [
        ("type", "ClusterIP"),
        ("sessionAffinity", "None"),
        ("internalTrafficPolicy", "Cluster"),
    ];
    at == "spec" && defaults.contains(&(key, value.text()))
}

pub fn is_empty(value: &Value) -> bool {
    value.as_object().is_some_and(serde_json::Map::is_empty)
}

fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unwrap_or((image, ""));
    match name
        .rsplit('/')
        .next()
        .and_then(|last| last.split_once(':'))
    {
        Some((_, "latest")) => "Always",
        None if digest.is_empty() => "Always",
        _ => "IfNotPresent",
    }
}

fn of_probe(key: &str, value: &Value) -> bool {
    let defaults = [
        ("timeoutSeconds", 1),
        ("periodSeconds", 10),
        ("successThreshold", 1),
        ("failureThreshold", 3),
    ];
    defaults
        .iter()
        .any(|(name, default)| *name == key && value == default)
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
        ("containers" | "initContainers", "imagePullPolicy") => {
            value == pull_policy(siblings["image"].text())
        }
        ("containers" | "initContainers", "resources") | ("volumes", "emptyDir") => {
            is_empty(value) && (at != "volumes" || siblings.entries().count() == 1)
        }
        ("containers" | "initContainers", "terminationMessagePath") => {
            value == "/dev/termination-log"
        }
        ("containers" | "initContainers", "terminationMessagePolicy") => value == "File",
        ("livenessProbe" | "readinessProbe" | "startupProbe", _) => of_probe(key, value),
        ("ports", "protocol") => value == "TCP",
        ("httpGet", "path") => value == "/",
        ("httpGet", "scheme") => value == "HTTP",
        ("grpc", "service") | ("hostPath", "type") => value == "",
        ("azureDisk", "cachingMode") => value == "ReadWrite",
        ("azureDisk", "fsType") => value == "ext4",
        ("azureDisk", "kind") => value == "Shared",
        ("azureDisk", "readOnly") => *value == false,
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
            "scaleUp" => {
                json!({
                    "stabilizationWindowSeconds": 0,
                    "selectPolicy": "Max",
                    "policies": [pods, percent],
                })
            }
            _ => json!({"selectPolicy": "Max", "policies": [percent]}),
        }
}
