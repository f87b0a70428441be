apiVersion: serving.kserve.io/v1alpha1
kind: Predictor
metadata: {name: digits, namespace: team}
spec:
  modelType: {name: sklearn}
  storage: {key: minio, path: digits}
---
rule: mesh-cannot-load
at: spec.storage.path
change:
  spec: {path: digits}
---
rule: mesh-cannot-load
at: spec.storage.s3
change:
  spec: {storage: {s3: {secretKey: minio}}}
---
rule: mesh-idle-setting
at: spec.path
change:
  spec: {path: digits, storage: null}
---
rule: mesh-idle-setting
at: metadata.annotations[serving.kserve.io/stop]
change:
  metadata: {annotations: {serving.kserve.io/stop: "true"}}
---
rule: mesh-cannot-place
at: spec.modelType
change:
  spec: {modelType: {name: caffe}}
---
rule: mesh-cannot-place
at: metadata.namespace
beside: "{apiVersion: v1, kind: Namespace, metadata: {name: team}}"
