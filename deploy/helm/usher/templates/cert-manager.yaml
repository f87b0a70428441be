# Made by `usher generate deploy`. Change src/install/manifests, not this file.
{{- if .Values.certManager }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: usher
  labels:
    kserve-usher/install: {{ .Release.Namespace | quote }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: usher
  labels:
    kserve-usher/install: {{ .Release.Namespace | quote }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  dnsNames:
  - usher.{{ .Release.Namespace }}.svc
  issuerRef:
    kind: Issuer
    name: usher
  secretName: usher-issued-certificate
{{- end }}
