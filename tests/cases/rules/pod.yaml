apiVersion: v1
kind: Pod
metadata:
  name: iris
  namespace: team
  labels: {serving.kserve.io/inferenceservice: iris}
  annotations: {internal.serving.kserve.io/storage-initializer-sourceuri: s3://models/iris}
spec:
  containers: [{name: kserve-container, image: server}]
---
rule: cannot-inject
at: spec.containers
change:
  spec: {containers: [{name: server}]}
---
rule: config-unusable
at: spec
config: {storageInitializer: "[]"}
