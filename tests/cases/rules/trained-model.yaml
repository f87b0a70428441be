apiVersion: serving.kserve.io/v1alpha1
kind: TrainedModel
metadata: {name: digits, namespace: team}
spec:
  inferenceService: shelf
  model: {framework: sklearn, memory: 1Gi, storageUri: s3://models/digits}
---
# A document that is no case is in the cluster for every case.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: shelf, namespace: team}
spec: {predictor: {model: {modelFormat: {name: sklearn}}}}
---
rule: invalid-name
at: metadata.name
change:
  metadata: {name: digits.v2}
---
rule: model-uri
at: spec.model.storageUri
change:
  spec: {model: {storageUri: pvc://claim}}
---
rule: model-memory-changed
at: spec.model.memory
stored: {spec: {model: {memory: 2Gi}}}
---
rule: model-service
at: spec.inferenceService
change:
  spec: {inferenceService: absent}
---
rule: protection-ignored
at: "metadata.labels[networking.kserve.io/visibility]"
change: {metadata: {labels: {networking.kserve.io/visibility: cluster-local}}}
