//! usher's own Deployment, and what goes with it.

use super::{certificates::ISSUED_SECRET, options::Options};
use crate::{
    certificates::names::{NAME, cluster_name},
    install::values::{Values, defaults},
    json::{Json, only, union},
    object::Kind,
};
use serde_json::{Value, json};

/// The values that go into the pod as they are.
const POD_FIELDS: &[&str] = &[
    "affinity",
    "imagePullSecrets",
    "nodeSelector",
    "priorityClassName",
    "tolerations",
];

fn ports(values: Values<'_>) -> [(&'static str, Option<i64>); 3] {
    [
        ("webhook", values.webhook_port().get()),
        ("metrics", values.metrics_port().get()),
        ("probes", values.probe_port().get()),
    ]
}

pub fn selector() -> Value {
    json!({"app.kubernetes.io/name": NAME})
}

pub fn all(options: &Options) -> Vec<Value> {
    let chosen = json!({"matchLabels": selector()});
    let values = options.values();
    let exposed = [("webhook", 443), ("metrics", 8080)]
        .map(|(name, port)| json!({"name": name, "port": port, "targetPort": name}));
    // On the host's network a new pod may need the node, and so the ports, of an old one.
    let (unavailable, surge) = if values.host_network().is_on() {
        (1, 0)
    } else {
        (0, 1)
    };
    let no_sidecar = json!({"sidecar.istio.io/inject": "false"});
    let metadata = json!({
        "labels": union(&[values.pod_labels().json(), &selector()]),
        "annotations": union(&[&no_sidecar, values.pod_annotations().json()]),
    });
    let deployment = json!({
        "replicas": values.replicas().get(),
        "selector": chosen,
        "strategy": {
            "type": "RollingUpdate",
            "rollingUpdate": {"maxUnavailable": unavailable, "maxSurge": surge},
        },
        "template": {"metadata": metadata, "spec": pod(options)},
    });
    let mut all = vec![
        options.object(
            Kind::Service,
            NAME,
            json!({
                "metadata": {"labels": selector()},
                "spec": {"selector": selector(), "ports": exposed},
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
        let ports = ports(values).map(|(_, port)| json!({"protocol": "TCP", "port": port}));
        let spec = json!({
            "podSelector": chosen,
            "policyTypes": ["Ingress"],
            "ingress": [{"ports": ports}],
        });
        all.push(options.object(Kind::NetworkPolicy, NAME, json!({"spec": spec})));
    }
    all
}

/// Returns the arguments of usher's container. A flag that has its default is left out.
fn arguments(options: &Options) -> Vec<String> {
    let certificates = if options.cert_manager {
        "--cert-dir=/certs"
    } else {
        "--own-certificates"
    };
    let mut all = Vec::from(["--leader-elect", certificates].map(str::to_owned));
    if !options.is_cluster_scoped() {
        all.push(format!(
            "--watch-namespaces={}",
            options.namespaces.join(",")
        ));
    }
    all.extend(options.features.mesh.then(|| "--modelmesh".into()));
    let (values, defaults) = (options.values(), defaults());
    for (key, flag) in [
        ("webhookPort", "--webhook-port="),
        ("metricsPort", "--metrics-addr=:"),
        ("probePort", "--health-probe-addr=:"),
        ("logLevel", "--zap-log-level="),
    ] {
        match &values.json()[key] {
            value if *value == defaults[key] => {}
            Value::String(text) => all.push(format!("{flag}{text}")),
            number => all.push(format!("{flag}{number}")),
        }
    }
    all.extend(values.extra_args().texts().map(str::to_owned));
    all
}

fn pod(options: &Options) -> Value {
    let values = options.values();
    let probe = |path: &str, seconds: u8| {
        json!({
            "httpGet": {"path": path, "port": "probes"},
            "periodSeconds": seconds,
            "timeoutSeconds": 5,
        })
    };
    let mut container = json!({
        "name": "manager",
        "image": options.image(),
        "command": ["/manager"],
        "args": arguments(options),
        "env": [
            {
                "name": "POD_NAMESPACE",
                "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}},
            },
            // The name is passed in, since kustomize's `namespace` does not rename a registration.
            {"name": "USHER_REGISTRATION", "value": cluster_name(&options.home)},
        ],
        "ports": ports(values).map(|(name, port)| json!({"name": name, "containerPort": port})),
        "livenessProbe": probe("/healthz", 20),
        "readinessProbe": probe("/readyz", 2),
        "resources": values.resources().json(),
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": true,
        },
    });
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
    for (key, value) in only(values.json(), POD_FIELDS).entries() {
        let is_empty = [json!({}), json!([]), json!("")].contains(value);
        pod.set_some(key, (!is_empty).then(|| value.clone()));
    }
    if values.host_network().is_on() {
        pod.set("hostNetwork", true);
        pod.set("dnsPolicy", "ClusterFirstWithHostNet");
    }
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
