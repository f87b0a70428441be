apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: iris
spec:
  predictor:
    model:
      modelFormat: {name: sklearn}
      runtime: kserve-mlserver
      protocolVersion: v2
      storageUri: http://model-store/model.joblib
      # The runtime would ask for a whole CPU.
      resources:
        requests: {cpu: 100m, memory: 256Mi}
