# One server with no model of its own, and a model that is loaded into it.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: shared
spec:
  predictor:
    model:
      modelFormat:
        name: sklearn
      resources:
        limits:
          memory: 4Gi # What the models' own amounts may add up to.
---
apiVersion: serving.kserve.io/v1alpha1
kind: TrainedModel
metadata:
  name: tenant-a
spec:
  inferenceService: shared
  model:
    framework: sklearn
    memory: 256Mi
    storageUri: s3://models/tenant-a
