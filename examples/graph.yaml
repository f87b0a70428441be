# Two models behind one address: nine requests in ten go to the first.
apiVersion: serving.kserve.io/v1alpha1
kind: InferenceGraph
metadata:
  name: pricing
spec:
  nodes:
    root:
      routerType: Splitter
      steps:
      - {serviceName: linear, weight: 90}
      - {serviceName: boosted, weight: 10}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: linear
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: "s3://models/linear"}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: boosted
spec:
  predictor:
    model: {modelFormat: {name: xgboost}, storageUri: "s3://models/boosted"}
