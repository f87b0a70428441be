{{/*
The stock runtimes and storage container, as JSON: `objects`, and in `left` the names of those that
stay as they are in the cluster. That is one that was edited, that is in use, or that a running model
could move to.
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
      {{- $attracts := include "usher.attracts" (dict "wanted" $object.spec "live" $live "inUse" $inUse) }}
      {{- if and $live (ne (include "usher.digest" $live.spec) $digest) }}
        {{- $installed := dig "metadata" "annotations" "kserve-usher/installed-spec" "" $live }}
        {{- $isEdited := ne (include "usher.digest" $live.spec) $installed }}
        {{- $isUsed := or $live.spec.multiModel (hasKey $inUse.names (printf "%s/%s" $object.kind $metadata.name)) }}
        {{- $servesCanary := include "usher.takesAny" (dict "spec" $live.spec "formats" $inUse.canaryFormats) }}
        {{- if or $isEdited (and (or $isUsed $servesCanary $attracts) (not $values.updateRuntimes)) }}
          {{- $_ := set $object "spec" $live.spec }}
          {{- $digest = $installed }}
          {{- $left = append $left $metadata.name }}
        {{- end }}
      {{- else if and (not $live) $attracts (not $values.updateRuntimes) }}
        {{- $left = append $left $metadata.name }}
        {{- continue }}
      {{- end }}

      {{- $annotations := set ($.Files.Get "files/keep.yaml" | fromYaml) "kserve-usher/installed-spec" $digest }}
      {{- $marks := dict "annotations" $annotations "labels" (include "usher.labels" $ | fromYaml) }}
      {{- include "usher.merge" (dict "into" $metadata "from" $marks) }}
      {{- $objects = append $objects $object }}
    {{- end }}
  {{- end }}
  {{- dict "objects" $objects "left" (uniq $left) | toJson }}
{{- end }}

{{/*
What the services of .namespace are made from, as JSON. `names` has a key KIND/NAME for each object
that is known to be in use. `formats` has a key for the format of each running model that names no
runtime, and `canaryFormats` for those of the canaries, whose runtimes no status names.
*/}}
{{- define "usher.inUse" -}}
  {{- $names := dict }}
  {{- $formats := dict }}
  {{- $canaryFormats := dict }}
  {{- if .root.Capabilities.APIVersions.Has "serving.kserve.io/v1beta1/InferenceService" }}
    {{- range (lookup "serving.kserve.io/v1beta1" "InferenceService" .namespace "").items }}
      {{- $cluster := dig "status" "clusterServingRuntimeName" "" . }}
      {{- $own := dig "status" "servingRuntimeName" "" . }}
      {{- $_ := set $names (print "ClusterServingRuntime/" $cluster) true }}
      {{- $_ := set $names (print "ServingRuntime/" $own) true }}
      {{- if or $cluster $own }}
        {{- include "usher.noteModel" (dict "predictor" .spec.predictor "names" $names "formats" $formats) }}
      {{- end }}
      {{- range .spec.canary }}
        {{- include "usher.noteModel" (dict "predictor" .predictor "names" $names "formats" $canaryFormats) }}
      {{- end }}
      {{- if contains "\"storageUris\":" (toJson .spec) }}
        {{- $_ := set $names "ClusterStorageContainer/default" true }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- dict "names" $names "formats" (merge $formats $canaryFormats) "canaryFormats" $canaryFormats | toJson }}
{{- end }}

{{/* Adds the runtime that .predictor names to .names, or else its format to .formats. */}}
{{- define "usher.noteModel" -}}
  {{- $predictor := .predictor | default dict }}
  {{- $runtime := dig "model" "runtime" "" $predictor }}
  {{- if $runtime }}
    {{- $_ := set .names (print "ClusterServingRuntime/" $runtime) true }}
    {{- $_ := set .names (print "ServingRuntime/" $runtime) true }}
  {{- else }}
    {{- /* In the older spelling, a key such as `sklearn` is the format. */}}
    {{- range $format := append (keys $predictor) (dig "model" "modelFormat" "name" "" $predictor) }}
      {{- $_ := set $.formats (lower $format) true }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Not empty if the runtime .spec may be chosen for a single model with one of .formats. */}}
{{- define "usher.takesAny" -}}
  {{- range .spec.supportedModelFormats }}
    {{- if and .autoSelect (not $.spec.multiModel) (hasKey $.formats (lower .name)) }}true{{ end }}
  {{- end }}
{{- end }}

{{/*
Not empty if a running model could move to the runtime .wanted: it takes that model's format, and it
is new or differs from .live in what a runtime is chosen by.
*/}}
{{- define "usher.attracts" -}}
  {{- $before := pick (.live.spec | default dict) "supportedModelFormats" "protocolVersions" "disabled" }}
  {{- $after := pick .wanted "supportedModelFormats" "protocolVersions" "disabled" }}
  {{- if ne (toJson $before) (toJson $after) }}
    {{- include "usher.takesAny" (dict "spec" .wanted "formats" .inUse.formats) }}
  {{- end }}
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
