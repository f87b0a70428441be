# A model whose download needs more than the cluster's storage initializer has.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: archive
  annotations:
    serving.kserve.io/deploymentMode: Standard
    storage.kserve.io/initializer-cpu-request: 500m
    storage.kserve.io/initializer-cpu-limit: "2"
    storage.kserve.io/initializer-memory-request: 2Gi
    storage.kserve.io/initializer-memory-limit: 8Gi
spec:
  predictor:
    model:
      modelFormat:
        name: sklearn
      storageUri: s3://models/archive
