apiVersion: serving.kserve.io/v1alpha1
kind: LocalModelCache
metadata: {name: llama}
spec: {sourceModelUri: "hf://meta/llama", modelSize: 1Gi, nodeGroups: [gpu]}
---
rule: cached-twice
at: spec.sourceModelUri
beside: |
  apiVersion: serving.kserve.io/v1alpha1
  kind: LocalModelCache
  metadata: {name: earlier}
  spec: {sourceModelUri: "hf://meta/llama"}
---
rule: cache-in-use
at: metadata.name
deleted: true
change:
  status:
    inferenceServices: [{namespace: team, name: gone}, {namespace: team, name: chat}]
beside: |
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata:
    name: chat
    labels: {internal.serving.kserve.io/localmodel: llama}
