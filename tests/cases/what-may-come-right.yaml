apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: waiting
  annotations: {serving.kserve.io/deploymentmode: Standard}
spec:
  predictor:
    canaryTrafficPercent: 10
    model: {modelFormat: {name: caffe}, storageUri: "s3://models/old"}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: legacy}
spec:
  predictor:
    sklearn: {storageUri: "ftp://models/iris"}
---
apiVersion: serving.kserve.io/v1alpha1
kind: TrainedModel
metadata: {name: orphan}
spec:
  inferenceService: absent
  model: {framework: sklearn, memory: 1Gi, storageUri: "s3://models/orphan"}
