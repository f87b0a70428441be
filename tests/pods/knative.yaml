# The revision templates of a predictor and a transformer in Knative mode, with their scale and timeouts.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: knative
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
  name: elastic
  namespace: knative
  labels:
    team: search
  annotations:
    serving.kserve.io/deploymentMode: Knative
    serving.knative.dev/rollout-duration: 60s
spec:
  predictor:
    minReplicas: 0
    maxReplicas: 6
    scaleMetric: rps
    scaleTarget: 20
    containerConcurrency: 4
    timeout: 75
    logger: {mode: all}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/elastic
      env:
      - {name: THREADS, value: "2"}
  transformer:
    containers:
    - image: example.com/tokens:1
      args: [--lower]
