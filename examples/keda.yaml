# Scaling on a Prometheus query, down to no pods at all.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: ranker
  annotations:
    serving.kserve.io/deploymentMode: Standard
    serving.kserve.io/autoscalerClass: keda
spec:
  predictor:
    minReplicas: 0
    maxReplicas: 8
    autoScaling:
      metrics:
      - type: External
        external:
          metric:
            backend: prometheus
            serverAddress: http://prometheus.monitoring:9090
            # Counted by the Ingress controller, which also sees the requests that find no pod.
            query: sum(rate(traefik_service_requests_total{service=~".*-ranker-predictor-.*"}[1m]))
          target:
            type: Value
            value: "50"
    model:
      modelFormat:
        name: sklearn
      storageUri: s3://models/ranker
