{{- $values := include "usher.values" . | fromJson }}
{{- $defaults := .Files.Get "files/defaults.yaml" | fromYaml }}
{{- if ne (list $values.webhookPort $values.metricsPort $values.probePort | uniq | len) 3 }}
  {{- fail "webhookPort: must differ from metricsPort and probePort, as must those" }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
    {{- include "usher.selector" . | nindent 4 }}
spec:
  replicas: {{ int $values.replicas }}
  selector:
    matchLabels:
      {{- include "usher.selector" . | nindent 6 }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      {{- /* On the host's network a new pod may need the node, and so the ports, of an old one. */}}
      maxUnavailable: {{ if $values.hostNetwork }}1{{ else }}0{{ end }}
      maxSurge: {{ if $values.hostNetwork }}0{{ else }}1{{ end }}
  template:
    metadata:
      labels:
        {{- include "usher.selector" . | nindent 8 }}
        {{- with $values.podLabels }}
          {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        {{- $annotations := dict "sidecar.istio.io/inject" "false" }}
        {{- include "usher.merge" (dict "into" $annotations "from" $values.podAnnotations) }}
        {{- toYaml $annotations | nindent 8 }}
    spec:
      serviceAccountName: usher
      {{- include "usher.pod" . | nindent 6 }}
      {{- if $values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "usher.selector" . | nindent 14 }}
      containers:
        - name: manager
          {{- include "usher.container" . | nindent 10 }}
          args:
            - --leader-elect
            - {{ if $values.certManager }}--cert-dir=/certs{{ else }}--own-certificates{{ end }}
            {{- with $values.watchNamespaces }}
            - --watch-namespaces={{ join "," . }}
            {{- end }}
            {{- if $values.modelMesh }}
            - --modelmesh
            {{- end }}
            {{- if ne $values.webhookPort $defaults.webhookPort }}
            - --webhook-port={{ $values.webhookPort }}
            {{- end }}
            {{- if ne $values.metricsPort $defaults.metricsPort }}
            - --metrics-addr=:{{ $values.metricsPort }}
            {{- end }}
            {{- if ne $values.probePort $defaults.probePort }}
            - --health-probe-addr=:{{ $values.probePort }}
            {{- end }}
            {{- if ne $values.logLevel $defaults.logLevel }}
            - --zap-log-level={{ $values.logLevel }}
            {{- end }}
            {{- with $values.extraArgs }}
              {{- toYaml . | nindent 12 }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: USHER_REGISTRATION
              value: {{ include "usher.clusterName" . }}
          ports:
            - name: webhook
              containerPort: {{ $values.webhookPort }}
            - name: metrics
              containerPort: {{ $values.metricsPort }}
            - name: probes
              containerPort: {{ $values.probePort }}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 2
            timeoutSeconds: 5
      {{- if $values.certManager }}
          volumeMounts:
            - name: certs
              mountPath: /certs
              readOnly: true
      volumes:
        - name: certs
          secret:
            secretName: usher-issued-certificate
      {{- end }}
