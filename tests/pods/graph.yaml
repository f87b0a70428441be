# A graph's router in Standard mode: its JSON argument, placement, timeouts and propagated headers.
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
     "memoryLimit": "256Mi", "headers": {"propagate": ["X-Trace", "Authorization"]}, "imagePullPolicy": "Always",
     "imagePullSecrets": ["second", "first"]}
  storageInitializer: |
    {"image": "example.com/initializer:1", "cpuRequest": "50m", "cpuLimit": "500m", "memoryRequest": "64Mi",
     "memoryLimit": "256Mi"}
---
apiVersion: serving.kserve.io/v1alpha1
kind: InferenceGraph
metadata:
  name: triage
  namespace: graph
  labels:
    team: search
  annotations:
    serving.kserve.io/deploymentMode: Standard
spec:
  timeout: 40
  routerTimeouts: {serverRead: 11, serverWrite: 12, serverIdle: 13, serviceClient: 14}
  minReplicas: 2
  maxReplicas: 4
  serviceAccountName: router
  nodeSelector: {example.com/pool: edge}
  resources:
    requests: {cpu: 200m, memory: 128Mi}
    limits: {cpu: "1", memory: 512Mi}
  tolerations:
  - {key: spot, operator: Equal, value: "true", effect: NoExecute, tolerationSeconds: 30}
  - {key: edge, operator: Exists}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
          - {key: example.com/zone, operator: In, values: [north, east]}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels: {team: search}
  nodes:
    root:
      routerType: Sequence
      steps:
      - {name: screen, serviceUrl: "http://screen.example.com/v1?a=1&b=2", dependency: Hard}
      - {name: judge, nodeName: judges, data: $response, condition: "score>0.5"}
    judges:
      routerType: Splitter
      steps:
      - {serviceUrl: "http://old.example.com", weight: 70}
      - {serviceUrl: "http://new.example.com", weight: 30}
