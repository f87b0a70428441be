//! usher's own Deployment, and what goes with it.

use super::options::Options;
use crate::{certificates::names::NAME, json::Json, object::Kind};
use serde_json::{Value, json};

/// Where cert-manager puts the key pair.
pub const ISSUED_SECRET: &str = "usher-issued-certificate";
const PORTS: [(&str, u16); 3] = [("webhook", 9443), ("metrics", 8080), ("probes", 8081)];

pub fn selector() -> Value {
    json!({"app.kubernetes.io/name": NAME})
}

pub fn all(options: &Options) -> Vec<Value> {
    let chosen = json!({"matchLabels": selector()});
    let ports = [("webhook", 443), ("metrics", 8080)]
        .map(|(name, port)| json!({"name": name, "port": port, "targetPort": name}));
    let deployment = json!({
        "replicas": 2,
        "selector": chosen,
        "strategy": {
            "type": "RollingUpdate",
            "rollingUpdate": {"maxUnavailable": 0, "maxSurge": 1},
        },
        "template": {
            "metadata": {"labels": selector(), "annotations": {"sidecar.istio.io/inject": "false"}},
            "spec": pod(options),
        },
    });
    let mut all = vec![
        options.object(
            Kind::Service,
            NAME,
            json!({
                "metadata": {"labels": selector()},
                "spec": {"selector": selector(), "ports": ports},
            }),
        ),
        options.object(
            Kind::Deployment,
            NAME,
            json!({
                "metadata": {"labels": selector()},
                "spec": deployment,
            }),
        ),
        options.object(
            Kind::DisruptionBudget,
            NAME,
            json!({
                "spec": {
                    "selector": chosen,
                    "maxUnavailable": 1,
                    "unhealthyPodEvictionPolicy": "AlwaysAllow",
                },
            }),
        ),
    ];
    if options.network_policy {
        // The API server's address is not known here, so only the ports are limited.
        let ports = PORTS.map(|(_, port)| json!({"protocol": "TCP", "port": port}));
        let spec = json!({
            "podSelector": chosen,
            "policyTypes": ["Ingress"],
            "ingress": [{"ports": ports}],
        });
        all.push(options.object(Kind::NetworkPolicy, NAME, json!({"spec": spec})));
    }
    all
}

fn pod(options: &Options) -> Value {
    let probe = |path: &str, seconds: u8| {
        json!({
            "httpGet": {"path": path, "port": "probes"},
            "periodSeconds": seconds,
            "timeoutSeconds": 5,
        })
    };
    let mut container = json!({
        "name": "manager",
        "image": options.image,
        "command": ["/manager"],
        "args": [
            "--leader-elect",
            if options.cert_manager { "--cert-dir=/certs" } else { "--own-certificates" },
        ],
        "env": [
            {
                "name": "POD_NAMESPACE",
                "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}},
            },
        ],
        "ports": PORTS.map(|(name, port)| json!({"name": name, "containerPort": port})),
        "livenessProbe": probe("/healthz", 20),
        "readinessProbe": probe("/readyz", 2),
        "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}, "limits": {"memory": "300Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": true,
        },
    });
    if !options.is_cluster_scoped() {
        container
            .list("args")
            .push(format!("--watch-namespaces={}", options.namespaces.join(",")).into());
    }
    container
        .list("args")
        .extend(options.features.mesh.then(|| "--modelmesh".into()));
    let spread = json!({
        "maxSkew": 1,
        "topologyKey": "kubernetes.io/hostname",
        "whenUnsatisfiable": "ScheduleAnyway",
        "labelSelector": {"matchLabels": selector()},
    });
    let mut pod = json!({
        "serviceAccountName": NAME,
        "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
        "topologySpreadConstraints": [spread],
    });
    if options.cert_manager {
        container.set(
            "volumeMounts",
            json!([{"name": "certs", "mountPath": "/certs", "readOnly": true}]),
        );
        pod.set(
            "volumes",
            json!([{"name": "certs", "secret": {"secretName": ISSUED_SECRET}}]),
        );
    }
    pod.set("containers", [container]);
    pod
}
