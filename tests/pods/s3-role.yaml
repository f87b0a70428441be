# S3 variables for an IAM role: from its ServiceAccount's annotations or the config, before those of Secrets.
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
  credentials: |
    {"s3": {"s3Endpoint": "store.example.com", "s3UseHttps": "1", "s3Region": "west-3", "s3VerifySSL": "0", "s3UseVirtualBucket": "false"}}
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
     "memoryLimit": "256Mi"}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: s3-role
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
  name: hub
  namespace: s3-role
stringData:
  HF_TOKEN: fake
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: annotated
  namespace: s3-role
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::000000000000:role/fake
    serving.kserve.io/s3-endpoint: s3.example.com:9000
    serving.kserve.io/s3-usehttps: "0"
    serving.kserve.io/s3-verifyssl: "1"
    serving.kserve.io/s3-useanoncredential: "false"
    serving.kserve.io/s3-region: north-1
    serving.kserve.io/s3-usevirtualbucket: "true"
    serving.kserve.io/s3-useaccelerate: "false"
    serving.kserve.io/s3-cabundle: /etc/s3-trust/roots.crt
    serving.kserve.io/s3-cabundle-configmap: s3-roots
secrets:
- name: hub
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bare
  namespace: s3-role
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::000000000000:role/fake
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: annotated
  namespace: s3-role
spec:
  predictor:
    serviceAccountName: annotated
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/a
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: bare
  namespace: s3-role
spec:
  predictor:
    serviceAccountName: bare
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/b
