{{/* Merges .from into .into. Maps merge, a null is passed over, and anything else replaces. */}}
{{- define "usher.merge" -}}
  {{- range $key, $value := .from }}
    {{- if kindIs "map" $value }}
      {{- if not (kindIs "map" (get $.into $key)) }}
        {{- $_ := set $.into $key dict }}
      {{- end }}
      {{- include "usher.merge" (dict "into" (get $.into $key) "from" $value) }}
    {{- else if not (kindIs "invalid" $value) }}
      {{- $_ := set $.into $key $value }}
    {{- end }}
  {{- end }}
{{- end }}

{{/*
The values as JSON, complete. After `helm upgrade --reuse-values` they are an older chart's, and
lack the newer keys.
*/}}
{{- define "usher.values" -}}
  {{- $values := dict }}
  {{- include "usher.merge" (dict "into" $values "from" .Values) }}
  {{- /* The first chart had this as its default, so it does not show that anybody chose it. */}}
  {{- if and (not (hasKey $values "webhookPort")) (eq (get $values "defaultMode") "Standard") }}
    {{- $_ := unset $values "defaultMode" }}
  {{- end }}
  {{- $defaults := .Files.Get "files/defaults.yaml" | fromYaml }}
  {{- $_ := set $defaults "openShift" (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}
  {{- $_ := set $defaults "registry" "" }}
  {{- range $key, $default := $defaults }}
    {{- if not (hasKey $values $key) }}
      {{- $_ := set $values $key $default }}
    {{- end }}
  {{- end }}
  {{- $_ := set $values "watchNamespaces" ($values.watchNamespaces | default list | uniq | sortAlpha) }}
  {{- toJson $values }}
{{- end }}

{{/* The name of the install's cluster-scoped objects. */}}
{{- define "usher.clusterName" -}}
usher.{{ .Release.Namespace }}
{{- end }}

{{/* Mutating hooks run in the order of these names, and the pod hook must come before Istio's. */}}
{{- define "usher.mutatingName" -}}
inferenceservice.{{ include "usher.clusterName" . }}
{{- end }}

{{- define "usher.labels" -}}
kserve-usher/install: {{ .Release.Namespace | quote }}
{{- end }}

{{- define "usher.selector" -}}
app.kubernetes.io/name: usher
{{- end }}

{{/* .image in .registry, which takes the place of its own. */}}
{{- define "usher.mirrored" -}}
  {{- if .registry }}
    {{- trimSuffix "/" .registry }}/{{ regexReplaceAll "^[^/]*[.:][^/]*/" .image "" }}
  {{- else }}
    {{- .image }}
  {{- end }}
{{- end }}

{{/* usher's own image. */}}
{{- define "usher.image" -}}
  {{- $values := include "usher.values" . | fromJson }}
  {{- if and (kindIs "string" $values.image) $values.image }}
    {{- $values.image }}
  {{- else }}
    {{- $parts := $values.image | default dict }}
    {{- $tag := $parts.tag | default "" }}
    {{- if kindIs "float64" $parts.tag }}
      {{- $tag = $parts.tag | int64 | toString }}
    {{- end }}
    {{- $parts.repository | default (include "usher.mirrored" (dict "image" "usher" "registry" $values.registry)) }}
    {{- if or $tag (not $parts.digest) }}:{{ $tag | default .Chart.AppVersion }}{{ end }}
    {{- with $parts.digest }}@{{ . }}{{ end }}
  {{- end }}
{{- end }}

{{/* What every pod with usher's image has. */}}
{{- define "usher.pod" -}}
  {{- $values := include "usher.values" . | fromJson -}}
securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
  {{- range $key := list "affinity" "imagePullSecrets" "nodeSelector" "priorityClassName" "tolerations" }}
    {{- with get $values $key }}
{{ dict $key . | toYaml }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* And every container. */}}
{{- define "usher.container" -}}
  {{- $values := include "usher.values" . | fromJson -}}
image: {{ include "usher.image" . | quote }}
command: [/manager]
resources:
  {{- toYaml $values.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]
  readOnlyRootFilesystem: true
{{- end }}

{{/* A role with .rules, and its binding to .account. It is cluster-wide unless there is a .namespace. */}}
{{- define "usher.grant" -}}
  {{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
  {{- $metadata := dict "name" .name "labels" (include "usher.labels" .root | fromYaml) }}
  {{- include "usher.merge" (dict "into" $metadata "from" (pick . "namespace" "annotations")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .name }}
subjects:
  - kind: ServiceAccount
    name: {{ .account }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
