{{/*
The stock runtimes and storage container, as JSON: `objects`, and in `left` the names of those that
stay as they are in the cluster. That is one that was edited, or that is in use.
*/}}
{{- define "usher.stock" -}}
  {{- $values := include "usher.values" . | fromJson }}
  {{- $stock := .Files.Get "files/stock.yaml" | fromYaml }}
  {{- $all := $stock.runtimes }}
  {{- if not $values.watchNamespaces }}
    {{- $all = append $all $stock.storageContainer }}
  {{- end }}
  {{- if $values.modelMesh }}
    {{- $all = concat $all $stock.meshRuntimes }}
  {{- end }}

  {{- $objects := list }}
  {{- $left := list }}
  {{- range $namespace := $values.watchNamespaces | default (list "") }}
    {{- $inUse := include "usher.inUse" (dict "root" $ "namespace" $namespace) | fromJson }}
    {{- range $object := deepCopy $all }}
      {{- $metadata := $object.metadata }}
      {{- if $namespace }}
        {{- $_ := set $object "kind" "ServingRuntime" }}
        {{- $_ := set $metadata "namespace" $namespace }}
      {{- end }}
      {{- include "usher.fit" (dict "spec" $object.spec "values" $values) }}
      {{- $digest := include "usher.digest" $object.spec }}

      {{- $live := dict }}
      {{- if $.Capabilities.APIVersions.Has (printf "%s/%s" $object.apiVersion $object.kind) }}
        {{- $live = lookup $object.apiVersion $object.kind $namespace $metadata.name }}
      {{- end }}
      {{- if and $live (ne (include "usher.digest" $live.spec) $digest) }}
        {{- $installed := dig "metadata" "annotations" "kserve-usher/installed-spec" "" $live }}
        {{- $isEdited := ne (include "usher.digest" $live.spec) $installed }}
        {{- $isUsed := or $live.spec.multiModel (hasKey $inUse (printf "%s/%s" $object.kind $metadata.name)) }}
        {{- if or $isEdited (and $isUsed (not $values.updateRuntimes)) }}
          {{- $_ := set $object "spec" $live.spec }}
          {{- $digest = $installed }}
          {{- $left = append $left $metadata.name }}
        {{- end }}
      {{- end }}

      {{- $annotations := set ($.Files.Get "files/keep.yaml" | fromYaml) "kserve-usher/installed-spec" $digest }}
      {{- $marks := dict "annotations" $annotations "labels" (include "usher.labels" $ | fromYaml) }}
      {{- include "usher.merge" (dict "into" $metadata "from" $marks) }}
      {{- $objects = append $objects $object }}
    {{- end }}
  {{- end }}
  {{- dict "objects" $objects "left" (uniq $left) | toJson }}
{{- end }}

{{/* What the services of .namespace are made from, as the keys KIND/NAME of a JSON object. */}}
{{- define "usher.inUse" -}}
  {{- $all := dict }}
  {{- if .root.Capabilities.APIVersions.Has "serving.kserve.io/v1beta1/InferenceService" }}
    {{- range (lookup "serving.kserve.io/v1beta1" "InferenceService" .namespace "").items }}
      {{- $_ := set $all (print "ClusterServingRuntime/" (dig "status" "clusterServingRuntimeName" "" .)) true }}
      {{- $_ := set $all (print "ServingRuntime/" (dig "status" "servingRuntimeName" "" .)) true }}
      {{- if contains "\"storageUris\":" (toJson .spec) }}
        {{- $_ := set $all "ClusterStorageContainer/default" true }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- toJson $all }}
{{- end }}

{{/* Fits the containers of .spec to the registry, and to OpenShift. */}}
{{- define "usher.fit" -}}
  {{- $workers := dig "workerSpec" "containers" list .spec }}
  {{- range concat (.spec.containers | default list) $workers (list .spec.container) | compact }}
    {{- $_ := set . "image" (include "usher.mirrored" (dict "image" .image "registry" $.values.registry)) }}
    {{- if and $.values.openShift .securityContext }}
      {{- $_ := unset .securityContext "runAsUser" }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "usher.digest" -}}
  {{- toRawJson . | sha256sum | trunc 32 }}
{{- end }}
