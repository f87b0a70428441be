# What annotations ask of the pod hook: Prometheus scraping, a GKE accelerator and the initializer's uid.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: annotations
spec:
  supportedModelFormats:
  - name: plain
  containers:
  - name: kserve-container
    image: example.com/server:1
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: gpu
  namespace: annotations
  annotations:
    serving.kserve.io/gke-accelerator: nvidia-l4
    serving.kserve.io/storage-initializer-uid: "1500"
    serving.kserve.io/enable-prometheus-scraping: "true"
spec:
  predictor:
    nodeSelector: {example.com/pool: fast}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/a
      resources:
        limits: {nvidia.com/gpu: "1"}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: cpu
  namespace: annotations
  annotations:
    serving.kserve.io/gke-accelerator: nvidia-l4
    serving.kserve.io/enable-metric-aggregation: "true"
    serving.kserve.io/enable-prometheus-scraping: "true"
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/b
