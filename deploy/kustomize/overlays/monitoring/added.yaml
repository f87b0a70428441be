# Made by `usher generate deploy`. Change src/install/manifests, not this file.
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
  - port: metrics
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
        summary: "No replica answers, so services and model pods are being refused."
      expr: "absent(up{job='usher',namespace='kserve'} == 1)"
      for: "2m"
      labels:
        severity: critical
    - alert: UsherHasNoLeader
      annotations:
        summary: "No replica holds the lease, so nothing is reconciled."
      expr: "max(leader_election_master_status{job='usher',namespace='kserve'}) < 1"
      for: "5m"
      labels:
        severity: warning
    - alert: UsherCertificateExpiring
      annotations:
        summary: "The served certificate expires within a week."
      expr: "min(usher_certificate_expiry_timestamp_seconds{job='usher',namespace='kserve'}) - time() < 7 * 86400"
      for: "1h"
      labels:
        severity: warning
    - alert: UsherConfigInvalid
      annotations:
        summary: "A section of inferenceservice-config is bad; the log has the position."
      expr: "max by (key) (usher_config_section_invalid{job='usher',namespace='kserve'}) > 0"
      for: "10m"
      labels:
        severity: warning
    - alert: UsherPermissionMissing
      annotations:
        summary: "The role lacks a rule; the log or usher doctor names it."
      expr: "max by (resource, verb) (usher_permission_missing{job='usher',namespace='kserve'}) > 0"
      for: "10m"
      labels:
        severity: warning
    - alert: UsherWatchFailing
      annotations:
        summary: "A kind is not being watched, so changes to it go unnoticed."
      expr: "min by (resource) (usher_watch_healthy{job='usher',namespace='kserve'}) < 1"
      for: "10m"
      labels:
        severity: warning
    - alert: UsherBacklog
      annotations:
        summary: "Objects have been waiting to be reconciled for a quarter of an hour."
      expr: "sum(workqueue_depth{job='usher',namespace='kserve'}) > 100"
      for: "15m"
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
              "unit": "reqps"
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
              "expr": "sum by (webhook) (rate(controller_runtime_webhook_requests_total{job='usher',namespace='kserve'}[5m]))",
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
            "y": 0
          },
          "id": 2,
          "targets": [
            {
              "expr": "histogram_quantile(0.99, sum by (webhook, le) (rate(controller_runtime_webhook_latency_seconds_bucket{job='usher',namespace='kserve'}[5m])))",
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
            "y": 8
          },
          "id": 3,
          "targets": [
            {
              "expr": "sum by (webhook) (rate(usher_admission_refusals_total{job='usher',namespace='kserve'}[5m]))",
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
            "y": 8
          },
          "id": 4,
          "targets": [
            {
              "expr": "sum by (controller, result) (rate(controller_runtime_reconcile_total{job='usher',namespace='kserve'}[5m]))",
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
            "y": 16
          },
          "id": 5,
          "targets": [
            {
              "expr": "sum by (controller) (workqueue_depth{job='usher',namespace='kserve'})",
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
            "y": 16
          },
          "id": 6,
          "targets": [
            {
              "expr": "sum by (method, code) (rate(rest_client_requests_total{job='usher',namespace='kserve'}[5m]))",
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
            "y": 24
          },
          "id": 7,
          "targets": [
            {
              "expr": "max by (pod) (process_resident_memory_bytes{job='usher',namespace='kserve'})",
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
            "y": 24
          },
          "id": 8,
          "targets": [
            {
              "expr": "sum by (pod) (rate(process_cpu_seconds_total{job='usher',namespace='kserve'}[5m]))",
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
      "title": "usher in kserve"
    }
