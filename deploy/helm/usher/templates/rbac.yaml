{{- /* docs/permissions.md has the reason for each rule. */}}
{{- $values := include "usher.values" . | fromJson }}
{{- $rules := .Files.Get "files/rules.yaml" | fromYaml }}
{{- $name := include "usher.clusterName" . }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}

{{- $home := $rules.home }}
{{- if not $values.certManager }}
  {{- $home = append $home $rules.ownCertificates }}
{{- end }}
{{- if $values.watchNamespaces }}
  {{- $home = concat $home $rules.homeInNamespaceScope }}
  {{- if $values.modelMesh }}
    {{- $home = append $home $rules.homeForMeshInNamespaceScope }}
  {{- end }}
{{- end }}
{{- include "usher.grant" (dict "root" . "account" "usher" "name" "usher" "namespace" .Release.Namespace "rules" $home) }}

{{- $serving := ternary $rules.cluster $rules.namespace (empty $values.watchNamespaces) }}
{{- if not (or $values.watchNamespaces $values.certManager) }}
  {{- range $rules.registrations }}
    {{- $names := list $name }}
    {{- if has "mutatingwebhookconfigurations" .resources }}
      {{- $names = prepend $names (include "usher.mutatingName" $) }}
    {{- end }}
    {{- $serving = append $serving (set . "resourceNames" $names) }}
  {{- end }}
{{- end }}
{{- if $values.modelMesh }}
  {{- $serving = concat $serving $rules.mesh }}
{{- end }}
{{- range $values.watchNamespaces }}
  {{- include "usher.grant" (dict "root" $ "account" "usher" "name" $name "namespace" . "rules" $serving) }}
{{- else }}
  {{- include "usher.grant" (dict "root" . "account" "usher" "name" $name "rules" $serving) }}
{{- end }}
