apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: hidden}
apiVersion: v1
kind: Service
metadata: {name: forgotten-separator}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris}
spec:
  predictor:
    model:
      modelFormat: {name: sklearn}
      storageUri: s3://models/first
      storageUri: "s3://{{ .Values.bucket }}/second"
      imagePullPolicy: always
      ports: [{containerPort: 80800}]
      resources: {limits: {gpu: 1}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris}
spec:
  predictor:
    model: {modelFormat: {name: skleran}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: outdented, namespace: My_Team, labels: {owner: two words}}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}}
    storageUri: s3://models/iris
