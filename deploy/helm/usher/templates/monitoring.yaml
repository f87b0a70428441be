{{- if .Values.monitoring }}
{{- $monitoring := .Files.Get "files/monitoring.yaml" | replace "RELEASE-NAMESPACE" .Release.Namespace | fromYaml }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: usher-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
---
{{- /* Kubernetes fills in the token, so that no manifest holds it. The account has no role. */}}
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: usher-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
  annotations:
    kubernetes.io/service-account.name: usher-metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "usher.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      authorization:
        credentials: {name: usher-metrics, key: token}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  {{- toYaml $monitoring.alerts | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: usher-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
    grafana_dashboard: "1"
data:
  {{- toYaml $monitoring.dashboard | nindent 2 }}
{{- end }}
