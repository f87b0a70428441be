# One pod in four runs a new model, with no Gateway API. Draining nodes takes one pod at a time.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: ranker
  annotations:
    serving.kserve.io/deploymentMode: Standard
    kserve-usher/safe-rollout: "true"
    kserve-usher/canary-split: replicas
    kserve-usher/max-unavailable: "1"
    kserve-usher/progress-deadline-seconds: "1800"
spec:
  predictor:
    minReplicas: 4
    model:
      modelFormat:
        name: sklearn
      storageUri: s3://models/ranker/7
  canary:
  - trafficPercent: 25
    predictor:
      name: next
      model:
        modelFormat:
          name: sklearn
        storageUri: s3://models/ranker/8
