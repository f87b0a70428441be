# An HPA that follows a queue, grows fast and shrinks slowly.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: scorer
  annotations:
    serving.kserve.io/deploymentMode: Standard
    kserve-usher/hpa-metrics: |
      [{"type": "Pods", "pods": {"metric": {"name": "queue_length"}, "target": {"type": "AverageValue", "averageValue": "10"}}}]
spec:
  predictor:
    maxReplicas: 10
    autoScaling:
      behavior:
        scaleUp:
          policies:
          - {type: Percent, value: 200, periodSeconds: 30}
        scaleDown:
          stabilizationWindowSeconds: 900
    model:
      modelFormat:
        name: sklearn
      storageUri: s3://models/scorer
