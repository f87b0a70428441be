# A graph with a route of its own, and a service that is reached only through it.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: churn
  labels:
    networking.kserve.io/visibility: cluster-local
  annotations:
    serving.kserve.io/deploymentMode: Standard
spec:
  predictor:
    model:
      modelFormat:
        name: sklearn
      storageUri: s3://models/churn
---
apiVersion: serving.kserve.io/v1alpha1
kind: InferenceGraph
metadata:
  name: retention
  annotations:
    serving.kserve.io/deploymentMode: Standard
    kserve-usher/expose: "true"
spec:
  nodes:
    root:
      routerType: Sequence
      steps:
      - serviceName: churn
