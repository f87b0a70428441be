//! The values that the API server or a CRD fills in. Finding one on a live child is no drift.
//!
//! A default that is missing here costs one write that changes nothing.

use crate::{json::Json, object::Kind};
use serde_json::{Value, json};

pub const PROBE_HANDLERS: [&str; 4] = ["exec", "grpc", "httpGet", "tcpSocket"];

/// Whether a field is one that cannot change once the API server has chosen its value.
pub fn is_allocated(kind: Kind, at: &str, key: &str) -> bool {
    kind == Kind::Service
        && at == "spec"
        && ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"].contains(&key)
}

/// A field that is live but not wanted.
#[derive(Clone, Copy)]
pub struct Leftover<'a> {
    /// The name of the field or of the list that holds this field.
    pub at: &'a str,
    pub key: &'a str,
    pub value: &'a Value,
    /// The wanted object at the same place, which holds the fields that are wanted beside this one.
    pub siblings: &'a Value,
}

/// Always returns false. This is the `is_default` test of a kind with no known defaults.
pub fn none(_: Leftover<'_>) -> bool {
    false
}

/// Whether a field of a Service is one that the API server fills in or allocates.
pub fn of_service(Leftover { at, key, value, .. }: Leftover<'_>) -> bool {
    let defaults = [
        ("type", "ClusterIP"),
        ("sessionAffinity", "None"),
        ("internalTrafficPolicy", "Cluster"),
    ];
    is_allocated(Kind::Service, at, key)
        || (at, key, value.text()) == ("ports", "protocol", "TCP")
        || (at == "spec" && defaults.contains(&(key, value.text())))
}

/// Whether a field of a Deployment is a default of the API server, or the replica count.
pub fn of_deployment(field: Leftover<'_>) -> bool {
    match (field.at, field.key) {
        // A replica count that usher does not want is an autoscaler's choice, or a person's.
        ("spec", "replicas") => true,
        ("spec", "strategy") => {
            let steps = json!({"maxSurge": "25%", "maxUnavailable": "25%"});
            *field.value == json!({"type": "RollingUpdate", "rollingUpdate": steps})
        }
        ("spec", "revisionHistoryLimit") => *field.value == 10,
        ("spec", "progressDeadlineSeconds") => *field.value == 600,
        _ => of_pod(field.at, field.key, field.value, field.siblings),
    }
}

/// Whether a field of a LeaderWorkerSet is a default of its CRD or of its hook. Its pod templates
/// get hardly any defaults.
pub fn of_leader_worker_set(Leftover { at, key, value, .. }: Leftover<'_>) -> bool {
    match (at, key) {
        ("spec", "replicas" | "networkConfig") => true,
        ("rolloutStrategy", "rollingUpdateConfiguration") => true,
        ("leaderWorkerTemplate", "size") => *value == 1,
        ("subGroupPolicy", "subGroupPolicyType") => value == "LeaderWorker",
        ("containers" | "initContainers", "resources") => is_empty(value),
        ("volumeClaimTemplate", "metadata") => value.entries().all(|(_, field)| field.is_null()),
        ("ports", "protocol") => value == "TCP",
        ("grpc", "service") => value == "",
        _ => false,
    }
}

/// Whether a field of an HTTPRoute is a default of its CRD.
pub fn of_http_route(Leftover { at, key, value, .. }: Leftover<'_>) -> bool {
    match (at, key) {
        ("parentRefs", "group") => value == Kind::Gateway.group(),
        ("parentRefs", "kind") => value == Kind::Gateway.name(),
        ("backendRefs", "group") => value == "",
        ("backendRefs", "kind") => value == Kind::Service.name(),
        ("backendRefs", "weight") => *value == 1,
        _ => false,
    }
}

/// Whether a field of an InferencePool is a default of its CRD.
pub fn of_pool(Leftover { key, value, .. }: Leftover<'_>) -> bool {
    let defaults = [
        ("appProtocol", "http"),
        ("failureMode", "FailClose"),
        ("group", ""),
        ("kind", "Service"),
    ];
    value.is_string() && defaults.contains(&(key, value.text()))
}

/// Whether a field of a ResourceClaimTemplate is a default of the API server.
pub fn of_device_claim(Leftover { key, value, .. }: Leftover<'_>) -> bool {
    match key {
        "allocationMode" => value == "ExactCount",
        "count" => *value == 1,
        "metadata" => value.entries().all(|(_, field)| field.is_null()),
        _ => false,
    }
}

/// Whether a field of an HPA is a part of the API server's default `behavior`.
pub fn of_autoscaler(field: Leftover<'_>) -> bool {
    match field.at {
        "behavior" => *field.value == behavior(field.key),
        "scaleUp" | "scaleDown" => *field.value == behavior(field.at)[field.key],
        _ => false,
    }
}

/// Whether a field of an OpenTelemetryCollector counts as a default, as all but resources and
/// annotations do. The operator's hook and the CRD fill in many fields that usher never sets, and
/// they differ by version.
pub fn of_collector(field: Leftover<'_>) -> bool {
    !["limits", "requests", "resources", "annotations"].contains(&field.at)
}

/// Whether a value is an object with no fields.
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

fn behavior(direction: &str) -> Value {
    let percent = json!({"type": "Percent", "value": 100, "periodSeconds": 15});
    let pods = json!({"type": "Pods", "value": 4, "periodSeconds": 15});
    match direction {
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
