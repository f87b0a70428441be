apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata: {name: own, namespace: team}
spec:
  protocolVersions: [v2]
  supportedModelFormats: [{name: cat, autoSelect: true, priority: 1}]
  containers: [{name: kserve-container, image: own}]
---
rule: priorities-differ
at: spec.supportedModelFormats[1].priority
change:
  spec:
    supportedModelFormats:
    - {name: cat, version: "1", autoSelect: true, priority: 1}
    - {name: cat, version: "2", autoSelect: true, priority: 2}
stored: {}
---
rule: priorities-differ
at: spec.supportedModelFormats[1].priority
change:
  spec:
    supportedModelFormats:
    - {name: cat, version: "1", autoSelect: true, priority: 1}
    - {name: cat, version: "2", autoSelect: true, priority: 2}
onlyWarns: true
---
rule: runtime-edit-restarts
at: spec
stored: {spec: {containers: [{name: kserve-container, image: earlier}]}}
beside: |
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {name: iris, namespace: team}
  spec: {predictor: {model: {modelFormat: {name: cat}, runtime: own, storageUri: s3://models/iris}}}
---
rule: priority-tied
at: spec.supportedModelFormats[0].priority
beside: |
  apiVersion: serving.kserve.io/v1alpha1
  kind: ServingRuntime
  metadata: {name: rival}
  spec: {protocolVersions: [v2], supportedModelFormats: [{name: cat, autoSelect: true, priority: 1}]}
---
rule: workers-removed
at: spec.workerSpec
stored: {spec: {workerSpec: {containers: []}}}
---
rule: worker-containers
at: spec.workerSpec.containers
change:
  spec: {workerSpec: {containers: []}}
---
rule: worker-containers
at: spec.workerSpec.containers[0].name
change:
  spec: {workerSpec: {containers: [{name: helper}]}}
onlyWarns: true
---
rule: python-path
at: spec.containers[0].env[0]
change:
  spec: {containers: [{name: kserve-container, env: [{name: PYTHONPATH}]}]}
---
rule: runtime-without-server
at: spec.containers
change:
  spec: {containers: [{name: server}]}
---
rule: no-effect
at: "spec.replicas"
change:
  spec: {replicas: 2}
---
rule: invalid-metadata
at: "metadata.name"
change:
  metadata: {name: model_v1}
