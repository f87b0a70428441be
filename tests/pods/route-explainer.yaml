# HTTPRoutes that reach a custom explainer, and that tell gRPC from REST.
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
  ingress: |
    {"ingressGateway": "knative-serving/gateway", "enableGatewayApi": true, "kserveIngressGateway": "edge/public",
     "ingressDomain": "models.example.com"}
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
  namespace: route-explainer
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
  name: churn
  namespace: route-explainer
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/churn
  explainer:
    containerConcurrency: 4
    containers:
    - image: example.com/why:1
      args: [--samples, "50"]
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: both
  namespace: route-explainer
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/both
      ports:
      - {name: http, containerPort: 8085}
      - {name: grpc, containerPort: 9000}
