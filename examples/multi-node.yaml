# A language model that is too large for one node: a head and a worker, with two GPUs each.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: chat
  annotations:
    serving.kserve.io/deploymentMode: Standard
    serving.kserve.io/autoscalerClass: none
spec:
  predictor:
    model:
      modelFormat:
        name: huggingface
      storageUri: pvc://models/chat
      resources:
        limits: {nvidia.com/gpu: 2}
    workerSpec:
      pipelineParallelSize: 2
      tensorParallelSize: 2
      containers:
      - name: worker-container
        resources:
          limits: {nvidia.com/gpu: 2}
