{{- $values := include "usher.values" . | fromJson }}
{{- $bundle := "" }}
{{- if not $values.certManager }}
---
{{- /* usher fills it. It is made here so that usher's role can be limited to this one name. */}}
apiVersion: v1
kind: Secret
metadata:
  name: usher-certificates
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
  {{- if $values.watchNamespaces }}
    {{- /* With Roles only, usher cannot publish a CA. So it gets one for 20 years. */}}
    {{- $data := (lookup "v1" "Secret" .Release.Namespace "usher-certificates").data | default dict }}
    {{- if not (hasKey $data "ca.crt") }}
      {{- $ca := genCA "usher CA" 7300 }}
      {{- $data = dict "ca.crt" (b64enc $ca.Cert) "ca.key" (b64enc $ca.Key) "published" (sha256sum $ca.Cert | trunc 32 | b64enc) }}
    {{- else if not $data.published }}
      {{- fail "watchNamespaces: this install serves the whole cluster; run helm uninstall first, which leaves the models running" }}
    {{- end }}
    {{- $bundle = print (get $data "ca.crt" | b64dec) (get $data "previous.crt" | b64dec) | b64enc }}
data:
    {{- pick $data "ca.crt" "ca.key" "published" | toYaml | nindent 2 }}
  {{- end }}
{{- end }}

{{- $stock := .Files.Get "files/stock.yaml" | fromYaml }}
{{- $stockKind := ternary "ClusterServingRuntime" "ServingRuntime" (empty $values.watchNamespaces) }}
{{- $stockNames := list }}
{{- range concat $stock.runtimes (ternary $stock.meshRuntimes list (not (not $values.modelMesh))) }}
  {{- $stockNames = append $stockNames (squote .metadata.name) }}
{{- end }}

{{- range $kind, $mutates := dict "MutatingWebhookConfiguration" true "ValidatingWebhookConfiguration" false }}
{{- $name := include (ternary "usher.mutatingName" "usher.clusterName" $mutates) $ }}
{{- $trusted := $bundle }}
{{- if and $mutates (not $bundle) }}
  {{- /*
  Version 0.1 registered these hooks under another name. They take over the CA from there, or they
  would refuse everything until it is put in. Later upgrades repeat it, or Helm would take it out.
  */}}
  {{- range list (include "usher.clusterName" $) $name }}
    {{- range (lookup "admissionregistration.k8s.io/v1" $kind "" .).webhooks }}
      {{- $trusted = .clientConfig.caBundle | default $trusted }}
    {{- end }}
  {{- end }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  labels:
    {{- include "usher.labels" $ | nindent 4 }}
  annotations:
    {{- /* AKS would otherwise rewrite the selectors, and then own them. */}}
    admissions.enforcer/disabled: "true"
    {{- if $values.certManager }}
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/usher
    {{- end }}
webhooks:
  {{- range ($.Files.Get "files/hooks.yaml" | fromYaml).hooks }}
  {{- if and (eq .mutates $mutates) (or $values.modelMesh (not .mesh)) (or .namespaced (not $values.watchNamespaces)) }}
  - name: {{ .name }}
    admissionReviewVersions: [v1]
    failurePolicy: Fail
    sideEffects: None
    clientConfig:
      service:
        name: usher
        namespace: {{ $.Release.Namespace | quote }}
        path: {{ .path }}
      {{- with $trusted }}
      caBundle: {{ . }}
      {{- end }}
    rules:
      {{- list .rule | toYaml | nindent 6 }}
    {{- if or $values.watchNamespaces (eq .kind "Pod") }}
    namespaceSelector:
      matchExpressions:
        {{- with $values.watchNamespaces }}
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
        {{- end }}
        {{- if eq .kind "Pod" }}
        - {key: control-plane, operator: DoesNotExist}
        {{- end }}
    {{- end }}
    {{- if eq .kind "Pod" }}
    objectSelector:
      matchExpressions:
        - {key: serving.kserve.io/inferenceservice, operator: Exists}
    reinvocationPolicy: IfNeeded
    {{- end }}
    {{- if eq .kind $stockKind }}
    {{- /* Helm applies the stock runtimes whether or not this hook is up. */}}
    matchConditions:
      - name: not-stock
        expression: >-
          (request.operation == 'UPDATE' && object.spec != oldObject.spec) ||
          !has(object.metadata.labels) || !('kserve-usher/install' in object.metadata.labels) ||
          !(request.name in [{{ join ", " $stockNames }}])
    {{- end }}
  {{- end }}
  {{- end }}
{{- end }}
