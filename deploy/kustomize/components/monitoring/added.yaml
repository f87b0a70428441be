# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: usher-metrics
  labels:
    kserve-usher/install: kserve
  namespace: kserve
---
apiVersion: v1
kind: Secret
metadata:
  name: usher-metrics
  annotations:
    kubernetes.io/service-account.name: usher-metrics
  labels:
    kserve-usher/install: kserve
  namespace: kserve
type: kubernetes.io/service-account-token
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
spec:
  endpoints:
  - authorization:
      credentials:
        name: usher-metrics
        key: token
    port: metrics
  selector:
    matchLabels:
      app.kubernetes.io/name: usher
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
spec:
  groups:
  - name: usher
    rules:
    - alert: UsherDown
      annotations:
        runbook_url: "docs/troubleshooting.md#usherdown"
        summary: "No replica answers, so services and model pods are being refused."
      expr: "absent(up{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'} == 1)"
      for: "2m"
      labels:
        severity: critical
    - alert: UsherHasNoLeader
      annotations:
        runbook_url: "docs/troubleshooting.md#usherhasnoleader"
        summary: "No replica holds the lease, so nothing is reconciled."
      expr: "max(leader_election_master_status{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}) < 1"
      for: "5m"
      labels:
        severity: warning
    - alert: UsherCertificateExpiring
      annotations:
        runbook_url: "docs/troubleshooting.md#ushercertificateexpiring"
        summary: "The served certificate expires within a week."
      expr: "min(usher_certificate_expiry_timestamp_seconds{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}) - time() < 7 * 86400"
      for: "1h"
      labels:
        severity: warning
    - alert: UsherConfigInvalid
      annotations:
        runbook_url: "docs/troubleshooting.md#usherconfiginvalid"
        summary: "A section of inferenceservice-config is bad; the log has the position."
      expr: "max by (key) (usher_config_section_invalid{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}) > 0"
      for: "10m"
      labels:
        severity: warning
    - alert: UsherPermissionMissing
      annotations:
        runbook_url: "docs/troubleshooting.md#usherpermissionmissing"
        summary: "The role lacks a rule; the log or usher doctor names it."
      expr: "max by (resource, verb) (usher_permission_missing{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}) > 0"
      for: "10m"
      labels:
        severity: warning
    - alert: UsherWatchFailing
      annotations:
        runbook_url: "docs/troubleshooting.md#usherwatchfailing"
        summary: "A kind is not being watched, so changes to it go unnoticed."
      expr: "min by (resource) (usher_watch_healthy{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}) < 1"
      for: "10m"
      labels:
        severity: warning
    - alert: UsherBacklog
      annotations:
        runbook_url: "docs/troubleshooting.md#usherbacklog"
        summary: "Objects have been waiting to be reconciled for a quarter of an hour."
      expr: "sum(workqueue_depth{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}) > 100"
      for: "15m"
      labels:
        severity: warning
    - alert: UsherHookErrors
      annotations:
        runbook_url: "docs/troubleshooting.md#usherhookerrors"
        summary: "Reviews keep ending without a verdict, so their objects are refused."
      expr: "sum(rate(controller_runtime_webhook_requests_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)',code!='200'}[5m])) > 0 or sum(rate(controller_runtime_webhook_panics_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m])) > 0"
      for: "10m"
      labels:
        severity: warning
    - alert: UsherReconcileErrors
      annotations:
        runbook_url: "docs/troubleshooting.md#usherreconcileerrors"
        summary: "More than a tenth of the reconciles fail; usher status -A says for which services."
      expr: "sum by (controller) (rate(controller_runtime_reconcile_errors_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m])) / sum by (controller) (rate(controller_runtime_reconcile_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m])) > 0.1"
      for: "15m"
      labels:
        severity: warning
    - alert: UsherRolloutStuck
      annotations:
        runbook_url: "docs/troubleshooting.md#usherrolloutstuck"
        summary: "A service still serves, but not as its latest spec says; usher status says why."
      expr: "sum by (exported_namespace) (usher_inference_services{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)',ready='true',reason!~'|HostShared|RollingOut|StatusMayLag'}) > 0"
      for: "10m"
      labels:
        severity: warning
    - alert: UsherServiceNotReady
      annotations:
        runbook_url: "docs/troubleshooting.md#usherservicenotready"
        summary: "A service does not serve; usher status says why."
      expr: "sum by (exported_namespace) (usher_inference_services{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)',ready='false',reason!='Stopped'}) > 0"
      for: "30m"
      labels:
        severity: warning
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: usher-dashboard
  labels:
    grafana_dashboard: "1"
    kserve-usher/install: kserve
  namespace: kserve
data:
  usher.json: |-
    {
      "panels": [
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 0,
            "y": 0
          },
          "id": 1,
          "targets": [
            {
              "expr": "sum by (mode, ready) (usher_inference_services{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'})",
              "refId": "A"
            }
          ],
          "title": "Services",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 12,
            "y": 0
          },
          "id": 2,
          "targets": [
            {
              "expr": "sum by (exported_namespace, reason) (usher_inference_services{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)',reason!=''})",
              "refId": "A"
            }
          ],
          "title": "Services that are not ready, or not rolled out",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "reqps"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 0,
            "y": 8
          },
          "id": 3,
          "targets": [
            {
              "expr": "sum by (webhook, code) (rate(controller_runtime_webhook_requests_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)',code!='200'}[5m]))",
              "refId": "A"
            }
          ],
          "title": "Hook errors",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "ops"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 12,
            "y": 8
          },
          "id": 4,
          "targets": [
            {
              "expr": "sum by (controller) (rate(controller_runtime_reconcile_errors_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m]))",
              "refId": "A"
            }
          ],
          "title": "Reconcile errors",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "reqps"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 0,
            "y": 16
          },
          "id": 5,
          "targets": [
            {
              "expr": "sum by (webhook) (rate(controller_runtime_webhook_requests_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m]))",
              "refId": "A"
            }
          ],
          "title": "Reviews",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "s"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 12,
            "y": 16
          },
          "id": 6,
          "targets": [
            {
              "expr": "histogram_quantile(0.99, sum by (webhook, le) (rate(controller_runtime_webhook_latency_seconds_bucket{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m])))",
              "refId": "A"
            }
          ],
          "title": "Review latency, p99",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "reqps"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 0,
            "y": 24
          },
          "id": 7,
          "targets": [
            {
              "expr": "sum by (webhook) (rate(usher_admission_refusals_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m]))",
              "refId": "A"
            }
          ],
          "title": "Refusals",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "ops"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 12,
            "y": 24
          },
          "id": 8,
          "targets": [
            {
              "expr": "sum by (controller, result) (rate(controller_runtime_reconcile_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m]))",
              "refId": "A"
            }
          ],
          "title": "Reconciles",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 0,
            "y": 32
          },
          "id": 9,
          "targets": [
            {
              "expr": "sum by (controller) (workqueue_depth{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'})",
              "refId": "A"
            }
          ],
          "title": "Queue",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "reqps"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 12,
            "y": 32
          },
          "id": 10,
          "targets": [
            {
              "expr": "sum by (method, code) (rate(rest_client_requests_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m]))",
              "refId": "A"
            }
          ],
          "title": "Calls to the API server",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "bytes"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 0,
            "y": 40
          },
          "id": 11,
          "targets": [
            {
              "expr": "max by (pod) (process_resident_memory_bytes{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'})",
              "refId": "A"
            }
          ],
          "title": "Memory",
          "type": "timeseries"
        },
        {
          "datasource": {
            "type": "prometheus",
            "uid": "$source"
          },
          "fieldConfig": {
            "defaults": {
              "unit": "short"
            }
          },
          "gridPos": {
            "h": 8,
            "w": 12,
            "x": 12,
            "y": 40
          },
          "id": 12,
          "targets": [
            {
              "expr": "sum by (pod) (rate(process_cpu_seconds_total{job='usher',namespace='$(USHER_NAMESPACE_FOR_MONITORING)'}[5m]))",
              "refId": "A"
            }
          ],
          "title": "CPU",
          "type": "timeseries"
        }
      ],
      "schemaVersion": 39,
      "templating": {
        "list": [
          {
            "name": "source",
            "query": "prometheus",
            "type": "datasource"
          }
        ]
      },
      "title": "usher in $(USHER_NAMESPACE_FOR_MONITORING)"
    }
