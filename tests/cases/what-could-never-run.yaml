apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: a-name-that-leaves-no-room-for-what-is-added-to-it-later}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: "s3://models/iris"}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: nameless
  annotations: {serving.kserve.io/deploymentMode: Raw}
spec:
  predictor:
    containers: [{name: server, image: a}, {name: proxy, image: b}]
