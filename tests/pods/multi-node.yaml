# The head and the workers of a predictor that spans nodes, with their sizes, GPUs and claim.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: spread
  namespace: multi-node
spec:
  supportedModelFormats:
  - name: plain
  containers:
  - name: kserve-container
    image: example.com/head:1
    args: ["--name={{.Name}}"]
    env:
    - {name: ROLE, value: head}
  workerSpec:
    pipelineParallelSize: 1
    tensorParallelSize: 1
    volumes:
    - {name: shm, emptyDir: {medium: Memory}}
    containers:
    - name: worker-container
      image: example.com/worker:1
      args: [--join]
      env:
      - {name: ROLE, value: worker}
      volumeMounts:
      - {name: shm, mountPath: /dev/shm}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: large
  namespace: multi-node
  annotations:
    serving.kserve.io/autoscalerClass: none
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: spread
      storageUri: pvc://shelf/large
      resources:
        requests: {nvidia.com/gpu: "2"}
        limits: {nvidia.com/gpu: "2"}
    workerSpec:
      pipelineParallelSize: 3
      tensorParallelSize: 2
      containers:
      - name: worker-container
        env:
        - {name: THREADS, value: "2"}
        resources:
          requests: {nvidia.com/gpu: "2"}
          limits: {nvidia.com/gpu: "2"}
