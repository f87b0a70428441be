# The pods of two canaries, and what they inherit from the stable predictor.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: canary
spec:
  supportedModelFormats:
  - name: plain
  containers:
  - name: kserve-container
    image: example.com/server:1
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: churn
  namespace: canary
spec:
  predictor:
    minReplicas: 10
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/churn/1
      env:
      - {name: TRACK, value: stable}
  canary:
  - trafficPercent: 20
    predictor:
      name: next
      model:
        modelFormat: {name: plain}
        storageUri: s3://models/churn/2
        env:
        - {name: TRACK, value: next}
  - trafficPercent: 10
    predictor:
      name: later
      model:
        modelFormat: {name: plain}
        storageUri: s3://models/churn/3
