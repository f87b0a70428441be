# The cluster's CA bundle on the initializer, and a Secret's own bundle in its place.
apiVersion: v1
kind: ConfigMap
metadata:
  name: inferenceservice-config
  namespace: kserve
data:
  agent: |
    {"image": "example.com/agent:1", "cpuRequest": "50m", "cpuLimit": "500m", "memoryRequest": "64Mi",
     "memoryLimit": "256Mi"}
  batcher: '{"cpuRequest": "50m", "cpuLimit": "500m", "memoryRequest": "64Mi", "memoryLimit": "256Mi"}'
  deploy: '{"defaultDeploymentMode": "Standard"}'
  inferenceService: '{}'
  ingress: '{"ingressGateway": "knative-serving/gateway"}'
  logger: '{"cpuRequest": "50m", "cpuLimit": "500m", "memoryRequest": "64Mi", "memoryLimit": "256Mi"}'
  metricsAggregator: '{"enableMetricAggregation": "false", "enablePrometheusScraping": "false"}'
  router: |
    {"image": "example.com/router:1", "cpuRequest": "50m", "cpuLimit": "500m", "memoryRequest": "64Mi",
     "memoryLimit": "256Mi"}
  storageInitializer: |
    {"image": "example.com/initializer:1", "cpuRequest": "50m", "cpuLimit": "500m", "memoryRequest": "64Mi",
     "memoryLimit": "256Mi", "caBundleConfigMapName": "company-roots", "caBundleVolumeMountPath": "/etc/company"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: company-roots
  namespace: kserve
data:
  cabundle.crt: fake
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: ca-bundle
spec:
  supportedModelFormats:
  - name: plain
  containers:
  - name: kserve-container
    image: example.com/server:1
---
apiVersion: v1
kind: Secret
metadata:
  name: gcs
  namespace: ca-bundle
stringData:
  gcloud-application-credentials.json: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: s3
  namespace: ca-bundle
  annotations:
    serving.kserve.io/s3-cabundle-configmap: team-roots
stringData:
  awsAccessKeyID: fake
  awsSecretAccessKey: fake
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: google
  namespace: ca-bundle
secrets:
- name: gcs
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: team
  namespace: ca-bundle
secrets:
- name: s3
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: global
  namespace: ca-bundle
spec:
  predictor:
    serviceAccountName: google
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: gs://models/global
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: own
  namespace: ca-bundle
spec:
  predictor:
    serviceAccountName: team
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/own
