# Made by `usher generate deploy`. Change src/install, not this file.
---
hooks:
- kind: InferenceService
  name: inferenceservices.mutate.usher
  mesh: false
  mutates: true
  namespaced: true
  path: /mutate-serving-kserve-io-v1beta1-inferenceservice
  rule:
    apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1beta1
    operations:
    - CREATE
    - UPDATE
    resources:
    - inferenceservices
    scope: "*"
- kind: Pod
  name: pods.mutate.usher
  mesh: false
  mutates: true
  namespaced: true
  path: /mutate-pods
  rule:
    apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - pods
    scope: "*"
- kind: InferenceService
  name: inferenceservices.validate.usher
  mesh: false
  mutates: false
  namespaced: true
  path: /validate-serving-kserve-io-v1beta1-inferenceservice
  rule:
    apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1beta1
    operations:
    - CREATE
    - UPDATE
    resources:
    - inferenceservices
    scope: "*"
- kind: TrainedModel
  name: trainedmodels.validate.usher
  mesh: false
  mutates: false
  namespaced: true
  path: /validate-serving-kserve-io-v1alpha1-trainedmodel
  rule:
    apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - trainedmodels
    scope: "*"
- kind: InferenceGraph
  name: inferencegraphs.validate.usher
  mesh: false
  mutates: false
  namespaced: true
  path: /validate-serving-kserve-io-v1alpha1-inferencegraph
  rule:
    apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - inferencegraphs
    scope: "*"
- kind: ServingRuntime
  name: servingruntimes.validate.usher
  mesh: false
  mutates: false
  namespaced: true
  path: /validate-serving-kserve-io-v1alpha1-servingruntime
  rule:
    apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - servingruntimes
    scope: "*"
- kind: ClusterServingRuntime
  name: clusterservingruntimes.validate.usher
  mesh: false
  mutates: false
  namespaced: false
  path: /validate-serving-kserve-io-v1alpha1-clusterservingruntime
  rule:
    apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - clusterservingruntimes
    scope: "*"
- kind: Predictor
  name: predictors.validate.usher
  mesh: true
  mutates: false
  namespaced: true
  path: /validate-serving-modelmesh-io-v1alpha1-predictor
  rule:
    apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - predictors
    scope: "*"
