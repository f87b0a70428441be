//! A scrape target, alerts and a dashboard, for the Prometheus operator and Grafana's sidecar.

use super::{options::Options, workload};
use crate::{
    certificates::names::NAME,
    object::{Kind, keys::METRICS_SECRET},
};
use serde_json::{Value, json};

/// The name, condition, duration and summary of each alert. `JOB` stands for the selector of this
/// install's series. Prometheus gives each series usher's own `namespace`, and renames a service's
/// to `exported_namespace`.
const ALERTS: [(&str, &str, &str, &str); 11] = [
    (
        "UsherDown",
        "absent(up{JOB} == 1)",
        "2m",
        "No replica answers, so services and model pods are being refused.",
    ),
    (
        "UsherHasNoLeader",
        "max(leader_election_master_status{JOB}) < 1",
        "5m",
        "No replica holds the lease, so nothing is reconciled.",
    ),
    (
        "UsherCertificateExpiring",
        "min(usher_certificate_expiry_timestamp_seconds{JOB}) - time() < 7 * 86400",
        "1h",
        "The served certificate expires within a week.",
    ),
    (
        "UsherConfigInvalid",
        "max by (key) (usher_config_section_invalid{JOB}) > 0",
        "10m",
        "A section of inferenceservice-config is bad; the log has the position.",
    ),
    (
        "UsherPermissionMissing",
        "max by (resource, verb) (usher_permission_missing{JOB}) > 0",
        "10m",
        "The role lacks a rule; the log or usher doctor names it.",
    ),
    (
        "UsherWatchFailing",
        "min by (resource) (usher_watch_healthy{JOB}) < 1",
        "10m",
        "A kind is not being watched, so changes to it go unnoticed.",
    ),
    (
        "UsherBacklog",
        "sum(workqueue_depth{JOB}) > 100",
        "15m",
        "Objects have been waiting to be reconciled for a quarter of an hour.",
    ),
    (
        "UsherHookErrors",
        "sum(rate(controller_runtime_webhook_requests_total{JOB,code!='200'}[5m])) > 0 or \
         sum(rate(controller_runtime_webhook_panics_total{JOB}[5m])) > 0",
        "10m",
        "Reviews keep ending without a verdict, so their objects are refused.",
    ),
    (
        "UsherReconcileErrors",
        "sum by (controller) (rate(controller_runtime_reconcile_errors_total{JOB}[5m])) / \
         sum by (controller) (rate(controller_runtime_reconcile_total{JOB}[5m])) > 0.1",
        "15m",
        "More than a tenth of the reconciles fail; usher status -A says for which services.",
    ),
    (
        "UsherRolloutStuck",
        "sum by (exported_namespace) (usher_inference_services{JOB,ready='true',\
         reason!~'|HostShared|RollingOut|StatusMayLag'}) > 0",
        "10m",
        "A service still serves, but not as its latest spec says; usher status says why.",
    ),
    (
        "UsherServiceNotReady",
        "sum by (exported_namespace) \
         (usher_inference_services{JOB,ready='false',reason!='Stopped'}) > 0",
        "30m",
        "A service does not serve; usher status says why.",
    ),
];

/// The title, unit and query of each panel of the dashboard.
const PANELS: [(&str, &str, &str); 12] = [
    (
        "Services",
        "short",
        "sum by (mode, ready) (usher_inference_services{JOB})",
    ),
    (
        "Services that are not ready, or not rolled out",
        "short",
        "sum by (exported_namespace, reason) (usher_inference_services{JOB,reason!=''})",
    ),
    (
        "Hook errors",
        "reqps",
        "sum by (webhook, code) \
         (rate(controller_runtime_webhook_requests_total{JOB,code!='200'}[5m]))",
    ),
    (
        "Reconcile errors",
        "ops",
        "sum by (controller) (rate(controller_runtime_reconcile_errors_total{JOB}[5m]))",
    ),
    (
        "Reviews",
        "reqps",
        "sum by (webhook) (rate(controller_runtime_webhook_requests_total{JOB}[5m]))",
    ),
    (
        "Review latency, p99",
        "s",
        "histogram_quantile(0.99, sum by (webhook, le) \
         (rate(controller_runtime_webhook_latency_seconds_bucket{JOB}[5m])))",
    ),
    (
        "Refusals",
        "reqps",
        "sum by (webhook) (rate(usher_admission_refusals_total{JOB}[5m]))",
    ),
    (
        "Reconciles",
        "ops",
        "sum by (controller, result) (rate(controller_runtime_reconcile_total{JOB}[5m]))",
    ),
    (
        "Queue",
        "short",
        "sum by (controller) (workqueue_depth{JOB})",
    ),
    (
        "Calls to the API server",
        "reqps",
        "sum by (method, code) (rate(rest_client_requests_total{JOB}[5m]))",
    ),
    (
        "Memory",
        "bytes",
        "max by (pod) (process_resident_memory_bytes{JOB})",
    ),
    (
        "CPU",
        "short",
        "sum by (pod) (rate(process_cpu_seconds_total{JOB}[5m]))",
    ),
];

pub fn all(options: &Options) -> [Value; 5] {
    let query =
        |text: &str| text.replace("JOB", &format!("job='{NAME}',namespace='{}'", options.home));
    let alerts = ALERTS.map(|(name, condition, duration, summary)| {
        let severity = if name == "UsherDown" {
            "critical"
        } else {
            "warning"
        };
        json!({
            "alert": name,
            "expr": query(condition),
            "for": duration,
            "labels": {"severity": severity},
            "annotations": {
                "summary": summary,
                "runbook_url": format!("docs/troubleshooting.md#{}", name.to_lowercase()),
            },
        })
    });
    let panels = PANELS
        .iter()
        .enumerate()
        .map(|(index, (title, unit, text))| {
            json!({
                "id": index + 1,
                "type": "timeseries",
                "title": title,
                "datasource": {"type": "prometheus", "uid": "$source"},
                "gridPos": {"x": index % 2 * 12, "y": index / 2 * 8, "w": 12, "h": 8},
                "fieldConfig": {"defaults": {"unit": unit}},
                "targets": [{"refId": "A", "expr": query(text)}],
            })
        });
    let source = json!({"name": "source", "type": "datasource", "query": "prometheus"});
    let dashboard = json!({
        "title": format!("usher in {}", options.home),
        "schemaVersion": 39,
        "templating": {"list": [source]},
        "panels": panels.collect::<Value>(),
    });
    let credentials = json!({"name": METRICS_SECRET, "key": "token"});
    let scrape = json!({
        "selector": {"matchLabels": workload::selector()},
        "endpoints": [{"port": "metrics", "authorization": {"credentials": credentials}}],
    });
    // Kubernetes fills in the token, so that no manifest holds it. The account has no role.
    let token = json!({
        "metadata": {"annotations": {"kubernetes.io/service-account.name": METRICS_SECRET}},
        "type": "kubernetes.io/service-account-token",
    });
    let grafana = json!({
        "metadata": {"labels": {"grafana_dashboard": "1"}},
        "data": {"usher.json": format!("{dashboard:#}")},
    });
    [
        options.object(Kind::ServiceAccount, METRICS_SECRET, json!({})),
        options.object(Kind::Secret, METRICS_SECRET, token),
        options.object(Kind::ServiceMonitor, NAME, json!({"spec": scrape})),
        options.object(
            Kind::PrometheusRule,
            NAME,
            json!({"spec": {"groups": [{"name": NAME, "rules": alerts}]}}),
        ),
        options.object(Kind::ConfigMap, "usher-dashboard", grafana),
    ]
}
