# A predictor that spans nodes.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: large
  namespace: team
  annotations: {serving.kserve.io/autoscalerClass: none}
spec:
  predictor:
    model: {modelFormat: {name: huggingface}, storageUri: pvc://weights}
    workerSpec: {pipelineParallelSize: 2}
---
rule: worker-containers
at: spec.predictor.workerSpec.containers
change:
  spec:
    predictor: {workerSpec: {containers: [{name: a}, {name: b}]}}
---
rule: parallel-size
at: spec.predictor.workerSpec.tensorParallelSize
change:
  spec:
    predictor: {workerSpec: {tensorParallelSize: 0}}
---
rule: parallel-size
at: spec.predictor.model.env
change:
  spec:
    predictor: {model: {env: [{name: TENSOR_PARALLEL_SIZE, value: "2"}]}}
---
rule: unknown-gpu
at: spec.predictor.model.resources.limits[example.com/tpu]
change:
  spec:
    predictor: {model: {resources: {limits: {example.com/tpu: 1}}}}
---
rule: unknown-gpu
at: metadata.annotations[serving.kserve.io/gpu-resource-types]
change:
  metadata: {annotations: {serving.kserve.io/gpu-resource-types: example.com/tpu}}
---
rule: multi-node-storage
at: spec.predictor.model.storageUri
change:
  spec:
    predictor: {model: {storageUri: s3://weights}}
---
rule: multi-node-autoscaler
at: metadata.annotations[serving.kserve.io/autoscalerClass]
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: null}}
