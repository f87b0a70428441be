# The agent as logger beside a download, and on a transformer with the config's store, marshaller and batches.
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
  logger: |
    {"cpuRequest": "50m", "cpuLimit": "500m", "memoryRequest": "64Mi", "memoryLimit": "256Mi",
     "defaultUrl": "http://sink.example.com", "caBundle": "sink-roots", "caCertFile": "roots.crt",
     "tlsSkipVerify": false, "marshallerUrl": "http://marshal.example.com", "batchSize": 5, "batchInterval": "2s",
     "storage": {"path": "/logs/all", "parameters": {"format": "json"}}}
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
  namespace: agent-logger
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
  namespace: agent-logger
stringData:
  gcloud-application-credentials.json: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: hdfs
  namespace: agent-logger
stringData:
  HDFS_NAMENODE: https://namenode.example.com:9871
---
apiVersion: v1
kind: Secret
metadata:
  name: s3
  namespace: agent-logger
  annotations:
    serving.kserve.io/s3-region: north-1
stringData:
  awsAccessKeyID: fake
  awsSecretAccessKey: fake
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: loader
  namespace: agent-logger
secrets:
- name: gcs
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: logger-sa
  namespace: agent-logger
secrets:
- name: s3
- name: hdfs
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: own
  namespace: agent-logger
spec:
  predictor:
    serviceAccountName: loader
    logger: {mode: response}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: gs://models/a
      readinessProbe:
        tcpSocket: {port: 8080}
        initialDelaySeconds: 4
        timeoutSeconds: 2
        periodSeconds: 7
        successThreshold: 1
        failureThreshold: 5
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: configured
  namespace: agent-logger
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: pvc://shelf/b
  transformer:
    logger: {mode: all}
    containers:
    - image: example.com/tokens:1
      readinessProbe:
        tcpSocket: {port: 8080}
        initialDelaySeconds: 4
        timeoutSeconds: 2
        periodSeconds: 7
        successThreshold: 1
        failureThreshold: 5
