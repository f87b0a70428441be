apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata:
  name: wide
  namespace: team
  annotations: {serving.kserve.io/exp-dra-device-class: gpu.example.com}
spec:
  model: {uri: "pvc://models/wide"}
  parallelism: {data: 8, dataLocal: 2}
  worker: {containers: [{name: main}]}
