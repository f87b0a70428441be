# HTTPRoutes and pods of a predictor, a transformer and an ART explainer, with a path template and more domains.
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
  explainers: '{"art": {"image": "example.com/art", "defaultImageVersion": "3"}}'
  inferenceService: |
    {"resource": {"cpuRequest": "50m", "cpuLimit": "500m", "memoryRequest": "64Mi", "memoryLimit": "256Mi"}}
  ingress: |
    {"ingressGateway": "knative-serving/gateway", "enableGatewayApi": true, "kserveIngressGateway": "edge/public",
     "ingressDomain": "models.example.com", "additionalIngressDomains": ["west.example.com", "east.example.com"],
     "pathTemplate": "/serve/{{ .Namespace }}/{{ .Name }}"}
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
  namespace: route-components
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
  name: digits
  namespace: route-components
spec:
  predictor:
    timeout: 30
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/digits
  transformer:
    timeout: 45
    containerConcurrency: 3
    containers:
    - image: example.com/resize:1
      args: [--size, "28"]
      env:
      - {name: STORAGE_URI, value: "s3://models/digits-scaler"}
      - {name: COLOURS, value: grey}
  explainer:
    timeout: 90
    containerConcurrency: 2
    art:
      type: SquareAttack
      storageUri: s3://models/digits-explainer
      config: {nb_classes: "10", max_iter: "20"}
      args: [--verbose]
