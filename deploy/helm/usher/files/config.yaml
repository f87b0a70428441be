# Made by `usher generate deploy`. Change src/install, not this file.
---
agent:
  cpuLimit: "1"
  cpuRequest: "100m"
  image: kserve/agent:v0.20.0
  memoryLimit: "1Gi"
  memoryRequest: "100Mi"
autoscaler:
  scaleDownStabilizationWindowSeconds: "300"
  scaleUpStabilizationWindowSeconds: "0"
batcher:
  cpuLimit: "1"
  cpuRequest: "100m"
  image: kserve/agent:v0.20.0
  memoryLimit: "1Gi"
  memoryRequest: "100Mi"
credentials:
  s3:
    s3AccessKeyIDName: AWS_ACCESS_KEY_ID
    s3SecretAccessKeyName: AWS_SECRET_ACCESS_KEY
  storageSecretNameAnnotation: serving.kserve.io/storageSecretName
deploy:
  defaultDeploymentMode: Standard
explainers:
  art:
    defaultImageVersion: v0.20.0
    image: kserve/art-explainer
inferenceService:
  resource:
    cpuLimit: "1"
    cpuRequest: "1"
    memoryLimit: "2Gi"
    memoryRequest: "2Gi"
  serviceAnnotationDisallowedList:
  - kserve-usher/canary-split
  - kserve-usher/expose
  - kserve-usher/gateways
  - kserve-usher/hpa-metrics
  - kserve-usher/ingress-class
  - kserve-usher/max-unavailable
  - kserve-usher/progress-deadline-seconds
  - kserve-usher/safe-rollout
  - kserve-usher/tls-secret
ingress:
  domainTemplate: "{{ .Name }}-{{ .Namespace }}.{{ .IngressDomain }}"
  enableGatewayApi: false
  ingressClassName: istio
  ingressDomain: example.com
  ingressGateway: knative-serving/knative-ingress-gateway
  kserveIngressGateway: kserve/kserve-ingress-gateway
  localGateway: knative-serving/knative-local-gateway
  localGatewayService: knative-local-gateway.istio-system.svc.cluster.local
  placeholders:
  - example.com
  - istio
logger:
  cpuLimit: "1"
  cpuRequest: "100m"
  defaultUrl: http://default-broker
  image: kserve/agent:v0.20.0
  memoryLimit: "1Gi"
  memoryRequest: "100Mi"
metricsAggregator:
  enableMetricAggregation: "false"
  enablePrometheusScraping: "false"
opentelemetryCollector:
  metricReceiverEndpoint: keda-otel-scaler.keda.svc:4317
  metricScalerEndpoint: keda-otel-scaler.keda.svc:4318
  resource:
    cpuLimit: "1"
    cpuRequest: "200m"
    memoryLimit: "2Gi"
    memoryRequest: "512Mi"
  scrapeInterval: "5s"
router:
  cpuLimit: "1"
  cpuRequest: "100m"
  image: kserve/router:v0.20.0
  imagePullPolicy: IfNotPresent
  memoryLimit: "1Gi"
  memoryRequest: "100Mi"
security:
  autoMountServiceAccountToken: true
storageInitializer:
  cpuLimit: "1"
  cpuRequest: "100m"
  enableModelcar: true
  image: kserve/storage-initializer:v0.20.0
  memoryLimit: "1Gi"
  memoryRequest: "100Mi"
  uidModelcar: 1010
usher:
  safeRollouts: true
