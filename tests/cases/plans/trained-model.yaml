# A TrainedModel, and the service that is to load it.
apiVersion: serving.kserve.io/v1alpha1
kind: TrainedModel
metadata: {name: tenant, namespace: team}
spec:
  inferenceService: shared
  model: {storageUri: "s3://models/tenant", framework: sklearn, memory: 1Gi}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: shared, namespace: team}
spec: {predictor: {model: {modelFormat: {name: sklearn}, resources: {limits: {memory: 2Gi}}}}}
status: {url: "http://shared.test", conditions: [{type: Ready, status: "True"}]}
---
case: a model that fits is listed, and gets a URL below its service's
expect: {listed: true, status/Ready: "True", status/url: "http://shared.test/v1/models/tenant:predict"}
---
case: its service must exist
others: {InferenceService/shared: null}
expect: {listed: null, status/Ready: False InferenceServiceNotFound}
---
case: its service must be ready
others: {InferenceService/shared: {status: null}}
expect: {listed: null, status/Ready: False InferenceServiceNotReady}
---
case: its service must have no model of its own
others: {InferenceService/shared: {spec: {predictor: {model: {storageUri: "s3://models/own"}}}}}
expect: {listed: null, status/Ready: False IsNotMMSPredictor}
---
case: it must fit its service's memory
change: {spec: {model: {memory: 3Gi}}}
expect: {listed: null, status/Ready: False MemoryResourceNotAvailable}
---
case: one that names another service leaves the list of the first
change: {metadata: {labels: {inferenceservice: shared}}, spec: {inferenceService: other}}
expect: {listed: false}
