{{- /*
Once usher is gone, nothing would release its finalizers, and no service could be deleted. This Job
does that. After `helm uninstall --no-hooks`, `usher uninstall` does it.
*/}}
{{- $values := include "usher.values" . | fromJson }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: usher-uninstall
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
  annotations:
    {{- toYaml $hook | nindent 4 }}

{{- $rule := dict "apiGroups" (list "serving.kserve.io") "resources" (list "inferenceservices" "trainedmodels") "verbs" (list "get" "list" "patch") }}
{{- $grant := dict "root" . "account" "usher-uninstall" "name" (print (include "usher.clusterName" .) ".uninstall") "annotations" $hook "rules" (list $rule) }}
{{- range $values.watchNamespaces }}
  {{- include "usher.grant" (set $grant "namespace" .) }}
{{- else }}
  {{- include "usher.grant" $grant }}
{{- end }}
{{- /* `helm template` prints this Job too, so it first looks whether a manager is still registered. */}}
{{- $look := dict "apiGroups" (list "admissionregistration.k8s.io") "resources" (list "mutatingwebhookconfigurations") "verbs" (list "list") }}
{{- include "usher.grant" (dict "root" . "account" "usher-uninstall" "name" (print $grant.name "-check") "annotations" $hook "rules" (list $look)) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: usher-uninstall
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
  annotations:
    {{- toYaml $hook | nindent 4 }}
    helm.sh/hook-weight: "1"
spec:
  backoffLimit: 3
  activeDeadlineSeconds: 240
  template:
    metadata:
      {{- with $values.podLabels }}
      labels:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      annotations:
        {{- /* A sidecar would keep the Job from ending. */}}
        sidecar.istio.io/inject: "false"
    spec:
      serviceAccountName: usher-uninstall
      restartPolicy: Never
      {{- include "usher.pod" . | nindent 6 }}
      containers:
        - name: release
          {{- include "usher.container" . | nindent 10 }}
          args: {{ prepend $values.watchNamespaces "release-finalizers" | toJson }}
