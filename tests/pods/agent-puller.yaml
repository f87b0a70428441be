# The agent as puller, batcher and logger at once: every flag, and the credentials of two ServiceAccounts.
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
     "tlsSkipVerify": true}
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
  namespace: agent-puller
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
  namespace: agent-puller
stringData:
  gcloud-application-credentials.json: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: hdfs
  namespace: agent-puller
stringData:
  HDFS_NAMENODE: https://namenode.example.com:9871
---
apiVersion: v1
kind: Secret
metadata:
  name: hub
  namespace: agent-puller
stringData:
  HF_TOKEN: fake
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: puller
  namespace: agent-puller
secrets:
- name: gcs
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: scribe
  namespace: agent-puller
secrets:
- name: hdfs
- name: hub
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: shelf
  namespace: agent-puller
  annotations:
    example.com/team: search
    example.com/cost: "41"
spec:
  predictor:
    serviceAccountName: puller
    batcher: {maxBatchSize: 16, maxLatency: 250}
    logger:
      mode: request
      url: http://audit.example.com/events
      metadataHeaders: [x-trace, x-caller]
      metadataAnnotations: [example.com/team, example.com/absent, example.com/cost]
      marshallerUrl: http://marshal.example.com
      batchSize: 40
      batchInterval: 15s
      storage:
        path: /logs/shelf
        key: logs
        parameters: {type: s3, format: parquet}
        serviceAccountName: scribe
    volumes:
    - {name: scratch, emptyDir: {}}
    model:
      modelFormat: {name: plain}
      runtime: plain
      volumeMounts:
      - {name: scratch, mountPath: /scratch}
      readinessProbe:
        tcpSocket: {port: 8080}
        initialDelaySeconds: 4
        timeoutSeconds: 2
        periodSeconds: 7
        successThreshold: 1
        failureThreshold: 5
