{{- /*
People edit this ConfigMap too. So an upgrade starts from the one in the cluster, and sets only the
keys that the values give. It notes which those were, to put the default back when one is no longer
given.
*/}}
{{- $values := include "usher.values" . | fromJson }}
{{- $defaults := .Files.Get "files/config.yaml" | fromYaml }}
{{- if $values.openShift }}
  {{- $_ := unset $defaults.storageInitializer "uidModelcar" }}
{{- end }}
{{- $classes := (lookup "networking.k8s.io/v1" "IngressClass" "" "").items | default list }}
{{- range reverse $classes }}
  {{- $isDefault := dig "metadata" "annotations" "ingressclass.kubernetes.io/is-default-class" "" . }}
  {{- if or (eq $isDefault "true") (eq (len $classes) 1) }}
    {{- $_ := set $defaults.ingress "ingressClassName" .metadata.name }}
  {{- end }}
{{- end }}
{{- $_ := set $defaults.ingress "placeholders" (list $defaults.ingress.ingressDomain $defaults.ingress.ingressClassName) }}

{{- $given := dict }}
{{- if $values.registry }}
  {{- range $name, $section := $defaults }}
    {{- with $section.image }}
      {{- $_ := set $given $name (dict "image" (include "usher.mirrored" (dict "image" . "registry" $values.registry))) }}
    {{- end }}
  {{- end }}
  {{- $art := include "usher.mirrored" (dict "image" $defaults.explainers.art.image "registry" $values.registry) }}
  {{- $_ := set $given "explainers" (dict "art" (dict "image" $art)) }}
{{- end }}
{{- with $values.defaultMode }}
  {{- $mode := get (dict "RawDeployment" "Standard" "Serverless" "Knative") . | default . }}
  {{- $_ := set $given "deploy" (dict "defaultDeploymentMode" $mode) }}
{{- end }}
{{- include "usher.merge" (dict "into" $given "from" $values.config) }}
{{- if pick ($given.ingress | default dict) "ingressDomain" "ingressClassName" }}
  {{- $_ := set $given.ingress "placeholders" list }}
{{- end }}

{{- $live := lookup "v1" "ConfigMap" .Release.Namespace "inferenceservice-config" }}
{{- $earlier := dig "metadata" "annotations" "kserve-usher/given" "{}" $live | fromJson }}
{{- $data := $live.data | default dict }}
{{- if not $live }}
  {{- range $name, $section := $defaults }}
    {{- $_ := set $data $name (toPrettyJson $section) }}
  {{- end }}
{{- end }}
{{- range $name := keys $earlier $given | uniq }}
  {{- $default := get $defaults $name | default dict }}
  {{- $own := get $given $name | default dict }}
  {{- $section := get $data $name | default (toJson $default) | fromJson }}
  {{- if hasKey $section "Error" }}
    {{- fail (printf "the key %s of the ConfigMap inferenceservice-config is not JSON; correct it, or remove it" $name) }}
  {{- end }}
  {{- $stored := deepCopy $section }}
  {{- range $key, $old := get $earlier $name | default dict }}
    {{- if not (and (hasKey $own $key) (deepEqual $old (get $own $key))) }}
      {{- $_ := unset $section $key }}
      {{- include "usher.merge" (dict "into" $section "from" (pick $default $key)) }}
    {{- end }}
  {{- end }}
  {{- include "usher.merge" (dict "into" $section "from" $own) }}
  {{- if not (and (hasKey $data $name) (deepEqual $section $stored)) }}
    {{- $_ := set $data $name (toPrettyJson $section) }}
  {{- end }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: inferenceservice-config
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
  annotations:
    {{- .Files.Get "files/keep.yaml" | fromYaml | toYaml | nindent 4 }}
    {{- with $given }}
    kserve-usher/given: {{ toRawJson . | quote }}
    {{- end }}
data:
  {{- toYaml $data | nindent 2 }}
