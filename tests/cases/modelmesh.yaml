apiVersion: serving.kserve.io/v1alpha1
kind: Predictor
metadata: {name: twice}
spec:
  modelType: {name: sklearn}
  path: a
  storage: {path: b, s3: {secretKey: minio}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: hub
  annotations: {serving.kserve.io/deploymentMode: ModelMesh}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: "hf://acme/digits"}
---
apiVersion: serving.kserve.io/v1alpha1
kind: Predictor
metadata: {name: homeless}
spec:
  modelType: {name: caffe}
  storage: {path: a}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: clashing
  annotations: {serving.kserve.io/autoscalerClass: hpa, serving.kserve.io/min-scale: "2"}
spec:
  multiModel: true
  replicas: 2
  containers:
  - {name: mm, image: a, ports: [{containerPort: 8080}], readinessProbe: {tcpSocket: {port: 1}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: model-serving-config}
data:
  config.yaml: "podsPerRuntime: many"
