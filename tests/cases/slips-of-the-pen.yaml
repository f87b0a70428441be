apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: slips}
spec:
  predictor:
    minReplica: 1
    maxReplicas: "3"
    model:
      modelFormat: {name: sklearn, version: 1}
      env: [{name: DEBUG, value: yes}]
      resources: {limits: {memory: 2GB}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceServcie
metadata: {name: misspelt}
---
metadata:
	name: tabbed
---
metadata:
  name: {{ .Values.name }}
