{{- /*
A renewed certificate reaches the pods a minute or more after the webhook configurations. So those
trust a CA that outlasts it, and keeps its key.
*/}}
{{- if .Values.certManager }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: usher-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: usher CA
  secretName: usher-ca
  duration: 175200h
  privateKey:
    rotationPolicy: Never
  issuerRef: {kind: Issuer, name: usher}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: usher-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  ca:
    secretName: usher-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  commonName: usher
  secretName: usher-issued-certificate
  dnsNames:
    - usher.{{ .Release.Namespace }}.svc
  issuerRef: {kind: Issuer, name: usher-ca}
{{- end }}
