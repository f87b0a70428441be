# A modelcar for a server and its collocated transformer, after the agent and the user's own init container.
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
     "memoryLimit": "256Mi", "enableModelcar": true, "uidModelcar": 1234, "cpuModelcar": "20m",
     "memoryModelcar": "30Mi"}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: modelcar
spec:
  supportedModelFormats:
  - name: plain
  containers:
  - name: kserve-container
    image: example.com/server:1
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: car
  namespace: modelcar
spec:
  predictor:
    logger: {mode: all}
    initContainers:
    - {name: warm, image: "example.com/warm:1"}
    volumes:
    - {name: scratch, emptyDir: {}}
    containers:
    - name: transformer-container
      image: example.com/tokens:1
      ports:
      - {containerPort: 8090}
      readinessProbe:
        tcpSocket: {port: 8090}
        initialDelaySeconds: 4
        timeoutSeconds: 2
        periodSeconds: 7
        successThreshold: 1
        failureThreshold: 5
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: oci://example.com/weights:5
      env:
      - {name: THREADS, value: "2"}
      volumeMounts:
      - {name: scratch, mountPath: /scratch}
