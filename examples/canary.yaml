# A second model beside the stable one. To give it traffic, use the Gateway API or see rollout.yaml.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: fraud
  annotations:
    serving.kserve.io/deploymentMode: Standard
spec:
  predictor:
    minReplicas: 3
    model:
      modelFormat:
        name: lightgbm
      storageUri: s3://models/fraud/41
  canary:
  - trafficPercent: 0
    predictor:
      name: next
      minReplicas: 1
      model:
        modelFormat:
          name: lightgbm
        storageUri: s3://models/fraud/42
