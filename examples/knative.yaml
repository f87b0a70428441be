# Scaling to zero with Knative Serving.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: flowers
  annotations:
    serving.kserve.io/deploymentMode: Knative
spec:
  predictor:
    minReplicas: 0
    scaleMetric: concurrency
    scaleTarget: 4
    model:
      modelFormat:
        name: tensorflow
      storageUri: gs://models/flowers
