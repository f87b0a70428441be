{{- $values := include "usher.values" . | fromJson }}
{{- if $values.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "usher.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- /* The API server's address is not known here, so only the ports are limited. */}}
    - ports:
        {{- range list $values.webhookPort $values.metricsPort $values.probePort }}
        - {protocol: TCP, port: {{ . }}}
        {{- end }}
{{- end }}
