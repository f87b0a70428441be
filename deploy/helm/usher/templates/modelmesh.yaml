{{- $values := include "usher.values" . | fromJson }}
{{- if $values.modelMesh }}
{{- /* A CRD under crds/ cannot depend on a value. */}}
{{ .Files.Get "files/predictors.yaml" | replace "RELEASE-NAMESPACE" .Release.Namespace }}
{{- if $values.registry }}
  {{- $images := (.Files.Get "files/stock.yaml" | fromYaml).meshImages }}
  {{- range list $images.modelMeshImage $images.restProxy.image $images.storageHelperImage }}
    {{- $_ := set . "name" (include "usher.mirrored" (dict "image" .name "registry" $values.registry)) }}
  {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: model-serving-config-defaults
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
data:
  config-defaults.yaml: {{ toJson $images | quote }}
{{- end }}
{{- end }}
