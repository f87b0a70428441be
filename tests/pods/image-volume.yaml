# A model as an image volume, by the config's mode and by the URI's scheme.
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
     "memoryLimit": "256Mi", "enableOciModelSupport": true, "ociModelMode": "native"}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: image-volume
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
  name: configured
  namespace: image-volume
spec:
  predictor:
    logger: {mode: all}
    volumes:
    - {name: scratch, emptyDir: {}}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: oci://example.com/weights:5
      volumeMounts:
      - {name: scratch, mountPath: /scratch}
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
  name: spelled
  namespace: image-volume
spec:
  predictor:
    containers:
    - {name: transformer-container, image: "example.com/tokens:1"}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: oci+native://example.com/weights:6
