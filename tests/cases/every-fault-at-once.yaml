apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: 9lives
  annotations:
    serving.kserve.io/autoscalerClass: vpa
spec:
  predictor:
    minReplicas: 4
    maxReplicas: 2
    model:
      modelFormat: {name: sklearn}
      env: [{name: PYTHONPATH, value: /tmp}]
      resources: {requests: {cpu: 2}, limits: {cpu: 500m}}
  transformer: {minReplicas: 1}
