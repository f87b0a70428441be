apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: usher
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "usher.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "usher.selector" . | nindent 6 }}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
