# What MLServer, TorchServe and Triton are given, with a model of their own and without one.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: ml
  namespace: server-types
  annotations:
    serving.kserve.io/server-type: mlserver
spec:
  supportedModelFormats:
  - name: xgboost
  protocolVersions: [v2, v1]
  containers:
  - name: kserve-container
    image: example.com/ml:1
    env:
    - {name: MLSERVER_MODEL_IMPLEMENTATION, value: "{{.Labels.modelClass}}"}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: torch
  namespace: server-types
  annotations:
    serving.kserve.io/server-type: torchserve
spec:
  supportedModelFormats:
  - name: pytorch
  protocolVersions: [v2, v1]
  containers:
  - name: kserve-container
    image: example.com/torch:1
    env:
    - {name: TS_SERVICE_ENVELOPE, value: "{{.Labels.serviceEnvelope}}"}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: triton
  namespace: server-types
  annotations:
    serving.kserve.io/server-type: tritonserver
spec:
  supportedModelFormats:
  - name: onnx
  protocolVersions: [v2, v1]
  containers:
  - name: kserve-container
    image: example.com/triton:1
    args: [tritonserver, --model-store=/mnt/models]
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: ml
  namespace: server-types
spec:
  predictor:
    model:
      modelFormat: {name: xgboost}
      runtime: ml
      storageUri: pvc://shelf/ml
      env:
      - {name: THREADS, value: "2"}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: ml-empty
  namespace: server-types
spec:
  predictor:
    model:
      modelFormat: {name: xgboost}
      runtime: ml
      env:
      - {name: THREADS, value: "2"}
      readinessProbe:
        tcpSocket: {port: 8080}
        initialDelaySeconds: 4
        timeoutSeconds: 2
        periodSeconds: 7
        successThreshold: 1
        failureThreshold: 5
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: torch
  namespace: server-types
spec:
  predictor:
    model:
      modelFormat: {name: pytorch}
      runtime: torch
      storageUri: pvc://shelf/torch
      protocolVersion: v2
      resources:
        limits: {nvidia.com/gpu: "1"}
      env:
      - {name: THREADS, value: "2"}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: triton
  namespace: server-types
spec:
  predictor:
    model:
      modelFormat: {name: onnx}
      runtime: triton
      storageUri: pvc://shelf/triton
      args: [--log-verbose=1]
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: triton-empty
  namespace: server-types
spec:
  predictor:
    model:
      modelFormat: {name: onnx}
      runtime: triton
      args: [--log-verbose=1]
      readinessProbe:
        tcpSocket: {port: 8080}
        initialDelaySeconds: 4
        timeoutSeconds: 2
        periodSeconds: 7
        successThreshold: 1
        failureThreshold: 5
