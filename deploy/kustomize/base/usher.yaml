# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: v1
kind: Namespace
metadata:
  name: kserve
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    kserve-usher/install: kserve
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - list
  - watch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - kserve-controller-manager-leader-lock
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - ""
  resourceNames:
  - usher-certificates
  resources:
  - secrets
  verbs:
  - get
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
roleRef:
  kind: Role
  name: usher
  apiGroup: rbac.authorization.k8s.io
subjects:
- kind: ServiceAccount
  name: usher
  namespace: kserve
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: usher.kserve
  labels:
    kserve-usher/install: kserve
rules:
- apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices/status
  verbs:
  - update
- apiGroups:
  - serving.kserve.io
  resources:
  - inferenceservices/finalizers
  verbs:
  - update
- apiGroups:
  - serving.kserve.io
  resources:
  - inferencegraphs
  verbs:
  - list
  - watch
- apiGroups:
  - serving.kserve.io
  resources:
  - inferencegraphs/status
  verbs:
  - update
- apiGroups:
  - serving.kserve.io
  resources:
  - inferencegraphs/finalizers
  verbs:
  - update
- apiGroups:
  - serving.kserve.io
  resources:
  - trainedmodels
  verbs:
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - serving.kserve.io
  resources:
  - trainedmodels/status
  verbs:
  - update
- apiGroups:
  - serving.kserve.io
  resources:
  - servingruntimes
  verbs:
  - list
  - watch
- apiGroups:
  - serving.kserve.io
  resources:
  - clusterservingruntimes
  verbs:
  - list
  - watch
- apiGroups:
  - serving.kserve.io
  resources:
  - clusterstoragecontainers
  verbs:
  - list
  - watch
- apiGroups:
  - serving.kserve.io
  resources:
  - localmodelcaches
  verbs:
  - list
  - watch
- apiGroups:
  - serving.kserve.io
  resources:
  - localmodelnamespacecaches
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - create
  - update
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - serviceaccounts
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - networking.k8s.io
  resources:
  - ingresses
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - httproutes
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - serving.knative.dev
  resources:
  - services
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - networking.istio.io
  resources:
  - virtualservices
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - keda.sh
  resources:
  - scaledobjects
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - opentelemetry.io
  resources:
  - opentelemetrycollectors
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - networking.k8s.io
  resources:
  - ingressclasses
  verbs:
  - list
  - watch
- apiGroups:
  - gateway.networking.k8s.io
  resources:
  - gateways
  verbs:
  - list
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - inferenceservice.usher.kserve
  - usher.kserve
  resources:
  - mutatingwebhookconfigurations
  verbs:
  - get
  - update
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - usher.kserve
  resources:
  - validatingwebhookconfigurations
  verbs:
  - get
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: usher.kserve
  labels:
    kserve-usher/install: kserve
roleRef:
  kind: ClusterRole
  name: usher.kserve
  apiGroup: rbac.authorization.k8s.io
subjects:
- kind: ServiceAccount
  name: usher
  namespace: kserve
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: usher.kserve.edit
  labels:
    kserve-usher/install: kserve
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups:
  - serving.kserve.io
  resources:
  - inferencegraphs
  - inferenceservices
  - predictors
  - servingruntimes
  - trainedmodels
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: usher.kserve.view
  labels:
    kserve-usher/install: kserve
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups:
  - serving.kserve.io
  resources:
  - inferencegraphs
  - inferenceservices
  - predictors
  - servingruntimes
  - trainedmodels
  verbs:
  - get
  - list
  - watch
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: inferenceservice-config
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    kserve-usher/install: kserve
  namespace: kserve
data:
  agent: |-
    {
      "cpuLimit": "1",
      "cpuRequest": "100m",
      "image": "kserve/agent:v0.20.0",
      "memoryLimit": "1Gi",
      "memoryRequest": "100Mi"
    }
  autoscaler: |-
    {
      "scaleDownStabilizationWindowSeconds": "300",
      "scaleUpStabilizationWindowSeconds": "0"
    }
  batcher: |-
    {
      "cpuLimit": "1",
      "cpuRequest": "100m",
      "image": "kserve/agent:v0.20.0",
      "memoryLimit": "1Gi",
      "memoryRequest": "100Mi"
    }
  credentials: |-
    {
      "s3": {
        "s3AccessKeyIDName": "AWS_ACCESS_KEY_ID",
        "s3SecretAccessKeyName": "AWS_SECRET_ACCESS_KEY"
      },
      "storageSecretNameAnnotation": "serving.kserve.io/storageSecretName"
    }
  deploy: |-
    {
      "defaultDeploymentMode": "Standard"
    }
  explainers: |-
    {
      "art": {
        "defaultImageVersion": "v0.20.0",
        "image": "kserve/art-explainer"
      }
    }
  inferenceService: |-
    {
      "resource": {
        "cpuLimit": "1",
        "cpuRequest": "1",
        "memoryLimit": "2Gi",
        "memoryRequest": "2Gi"
      },
      "serviceAnnotationDisallowedList": [
        "kserve-usher/canary-split",
        "kserve-usher/expose",
        "kserve-usher/gateways",
        "kserve-usher/hpa-metrics",
        "kserve-usher/ingress-class",
        "kserve-usher/max-unavailable",
        "kserve-usher/progress-deadline-seconds",
        "kserve-usher/safe-rollout",
        "kserve-usher/tls-secret"
      ]
    }
  ingress: |-
    {
      "domainTemplate": "{{ .Name }}-{{ .Namespace }}.{{ .IngressDomain }}",
      "enableGatewayApi": false,
      "ingressClassName": "istio",
      "ingressDomain": "example.com",
      "ingressGateway": "knative-serving/knative-ingress-gateway",
      "kserveIngressGateway": "kserve/kserve-ingress-gateway",
      "localGateway": "knative-serving/knative-local-gateway",
      "localGatewayService": "knative-local-gateway.istio-system.svc.cluster.local",
      "placeholders": [
        "example.com",
        "istio"
      ]
    }
  logger: |-
    {
      "cpuLimit": "1",
      "cpuRequest": "100m",
      "defaultUrl": "http://default-broker",
      "image": "kserve/agent:v0.20.0",
      "memoryLimit": "1Gi",
      "memoryRequest": "100Mi"
    }
  metricsAggregator: |-
    {
      "enableMetricAggregation": "false",
      "enablePrometheusScraping": "false"
    }
  opentelemetryCollector: |-
    {
      "metricReceiverEndpoint": "keda-otel-scaler.keda.svc:4317",
      "metricScalerEndpoint": "keda-otel-scaler.keda.svc:4318",
      "resource": {
        "cpuLimit": "1",
        "cpuRequest": "200m",
        "memoryLimit": "2Gi",
        "memoryRequest": "512Mi"
      },
      "scrapeInterval": "5s"
    }
  router: |-
    {
      "cpuLimit": "1",
      "cpuRequest": "100m",
      "image": "kserve/router:v0.20.0",
      "imagePullPolicy": "IfNotPresent",
      "memoryLimit": "1Gi",
      "memoryRequest": "100Mi"
    }
  security: |-
    {
      "autoMountServiceAccountToken": true
    }
  storageInitializer: |-
    {
      "cpuLimit": "1",
      "cpuRequest": "100m",
      "enableModelcar": true,
      "image": "kserve/storage-initializer:v0.20.0",
      "memoryLimit": "1Gi",
      "memoryRequest": "100Mi",
      "uidModelcar": 1010
    }
  usher: |-
    {
      "safeRollouts": true
    }
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-autogluonserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: "32e7b88097687f731c719d4e90eeae56"
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: autogluonserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    - --model_dir=/mnt/models
    - --http_port=8080
    image: kserve/autogluonserver:v0.20.0
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
  protocolVersions:
  - v1
  - v2
  supportedModelFormats:
  - name: autogluon
    autoSelect: true
    priority: 1
    version: "1"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-lgbserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: "962a462da12f18149b9f039dcd8c7b2f"
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: lgbserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    - --model_dir=/mnt/models
    - --http_port=8080
    - --nthread=1
    image: kserve/lgbserver:v0.20.0
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
  protocolVersions:
  - v1
  - v2
  supportedModelFormats:
  - name: lightgbm
    autoSelect: true
    priority: 1
    version: "4"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-paddleserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: e8423b8f56df541f3ebae1410517ab6c
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: paddleserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    - --model_dir=/mnt/models
    - --http_port=8080
    image: kserve/paddleserver:v0.20.0
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
  protocolVersions:
  - v1
  - v2
  supportedModelFormats:
  - name: paddle
    autoSelect: true
    priority: 1
    version: "2"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-pmmlserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: f9d85860cc8dedd648338cea24d75c85
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: pmmlserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    - --model_dir=/mnt/models
    - --http_port=8080
    image: kserve/pmmlserver:v0.20.0
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
  protocolVersions:
  - v1
  - v2
  supportedModelFormats:
  - name: pmml
    autoSelect: true
    priority: 1
    version: "3"
  - name: pmml
    autoSelect: true
    priority: 1
    version: "4"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-sklearnserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: "2798b517844be88136aa7e28fb4fe9a2"
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: sklearnserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    - --model_dir=/mnt/models
    - --http_port=8080
    image: kserve/sklearnserver:v0.20.0
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
  protocolVersions:
  - v1
  - v2
  supportedModelFormats:
  - name: sklearn
    autoSelect: true
    priority: 1
    version: "1"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-xgbserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: d1ce7815395cd678e6d10868335abaf7
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: xgbserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    - --model_dir=/mnt/models
    - --http_port=8080
    - --nthread=1
    image: kserve/xgbserver:v0.20.0
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
  protocolVersions:
  - v1
  - v2
  supportedModelFormats:
  - name: xgboost
    autoSelect: true
    priority: 1
    version: "2"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-predictiveserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: c548344ea094b0743f2aab5d9ede5372
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: predictiveserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    - --model_dir=/mnt/models
    - --http_port=8080
    - "--framework={{.Annotations.modelFormat}}"
    - --nthread=1
    image: kserve/predictiveserver:v0.20.0
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
  protocolVersions:
  - v1
  - v2
  supportedModelFormats:
  - name: sklearn
    autoSelect: false
    priority: 3
    version: "1"
  - name: xgboost
    autoSelect: false
    priority: 3
    version: "2"
  - name: lightgbm
    autoSelect: false
    priority: 3
    version: "4"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-huggingfaceserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: e995e809f55b12fce59696c42727d0c4
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: huggingfaceserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    env:
    - name: LMCACHE_USE_EXPERIMENTAL
      value: "True"
    image: kserve/huggingfaceserver:v0.20.0
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
    volumeMounts:
    - name: devshm
      mountPath: /dev/shm
  protocolVersions:
  - v2
  - v1
  supportedModelFormats:
  - name: huggingface
    autoSelect: true
    priority: 1
    version: "1"
  volumes:
  - name: devshm
    emptyDir:
      medium: Memory
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-huggingfaceserver-multinode
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: "51b9e82e30df967d62e4bea90276597e"
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: huggingfaceserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    command:
    - bash
    - "-c"
    - |
      export RAY_ADDRESS=$POD_IP:6379
      ray start --head --include-dashboard=false --disable-usage-stats
      python ./huggingfaceserver/health_check.py registered_nodes --probe_name start --retries 200
      model=${MODEL_DIR:-$MODEL_ID}
      exec python -m huggingfaceserver ${model:+--model_dir=$model} "$0" "$@" --pipeline-parallel-size=$PIPELINE_PARALLEL_SIZE --tensor-parallel-size=$TENSOR_PARALLEL_SIZE
    env:
    - name: POD_NAMESPACE
      valueFrom:
        fieldRef:
          fieldPath: metadata.namespace
    - name: POD_IP
      valueFrom:
        fieldRef:
          fieldPath: status.podIP
    - name: VLLM_CONFIG_ROOT
      value: /tmp
    - name: HF_HUB_CACHE
      value: /tmp
    image: kserve/huggingfaceserver:v0.20.0-gpu
    livenessProbe:
      exec:
        command:
        - bash
        - "-c"
        - "python ./huggingfaceserver/health_check.py registered_node_and_runtime_health --health_check_url http://localhost:8080 --probe_name head"
      failureThreshold: 2
      periodSeconds: 5
      timeoutSeconds: 15
    readinessProbe:
      exec:
        command:
        - bash
        - "-c"
        - "python ./huggingfaceserver/health_check.py runtime_health --health_check_url http://localhost:8080 --probe_name head"
      failureThreshold: 2
      periodSeconds: 5
      timeoutSeconds: 15
    resources:
      limits:
        cpu: "4"
        memory: "12Gi"
      requests:
        cpu: "2"
        memory: "6Gi"
    startupProbe:
      exec:
        command:
        - bash
        - "-c"
        - "python ./huggingfaceserver/health_check.py registered_node_and_runtime_health --health_check_url http://localhost:8080 --probe_name head"
      failureThreshold: 42
      periodSeconds: 30
      timeoutSeconds: 30
    volumeMounts:
    - name: shm
      mountPath: /dev/shm
  protocolVersions:
  - v2
  - v1
  supportedModelFormats:
  - name: huggingface
    autoSelect: true
    priority: 2
    version: "1"
  volumes:
  - name: shm
    emptyDir:
      medium: Memory
      sizeLimit: "3Gi"
  workerSpec:
    containers:
    - name: worker-container
      command:
      - bash
      - "-c"
      - |
        head=$HEAD_SVC.$POD_NAMESPACE.svc; export RAY_ADDRESS=$head:6379
        until ray health-check --address $RAY_ADDRESS; do sleep 5; done
        exec ray start --block --address $RAY_ADDRESS
      env:
      - name: POD_NAMESPACE
        valueFrom:
          fieldRef:
            fieldPath: metadata.namespace
      - name: POD_IP
        valueFrom:
          fieldRef:
            fieldPath: status.podIP
      image: kserve/huggingfaceserver:v0.20.0-gpu
      livenessProbe:
        exec:
          command:
          - bash
          - "-c"
          - "head=$HEAD_SVC.$POD_NAMESPACE.svc; export RAY_ADDRESS=$head:6379; python ./huggingfaceserver/health_check.py registered_nodes --probe_name worker"
        failureThreshold: 2
        periodSeconds: 5
        timeoutSeconds: 15
      resources:
        limits:
          cpu: "4"
          memory: "12Gi"
        requests:
          cpu: "2"
          memory: "6Gi"
      startupProbe:
        exec:
          command:
          - bash
          - "-c"
          - "head=$HEAD_SVC.$POD_NAMESPACE.svc; export RAY_ADDRESS=$head:6379; python ./huggingfaceserver/health_check.py registered_node_and_runtime_models --probe_name worker --runtime_url http://$head:8080/v1/models"
        failureThreshold: 42
        periodSeconds: 30
        timeoutSeconds: 30
      volumeMounts:
      - name: shm
        mountPath: /dev/shm
    pipelineParallelSize: 1
    tensorParallelSize: 1
    volumes:
    - name: shm
      emptyDir:
        medium: Memory
        sizeLimit: "3Gi"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-mlserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: fe95fa6e70af7fb3b94b4487a00db5ef
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: mlserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    env:
    - name: MLSERVER_MODEL_IMPLEMENTATION
      value: "{{.Labels.modelClass}}"
    - name: MLSERVER_HTTP_PORT
      value: "8080"
    - name: MLSERVER_GRPC_PORT
      value: "9000"
    image: docker.io/seldonio/mlserver:1.7.1
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
  protocolVersions:
  - v2
  supportedModelFormats:
  - name: sklearn
    autoSelect: true
    priority: 2
    version: "0"
  - name: sklearn
    autoSelect: true
    priority: 2
    version: "1"
  - name: xgboost
    autoSelect: true
    priority: 2
    version: "1"
  - name: xgboost
    autoSelect: true
    priority: 2
    version: "2"
  - name: lightgbm
    autoSelect: true
    priority: 2
    version: "3"
  - name: lightgbm
    autoSelect: true
    priority: 2
    version: "4"
  - name: mlflow
    autoSelect: true
    priority: 1
    version: "1"
  - name: mlflow
    autoSelect: true
    priority: 1
    version: "2"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-tensorflow-serving
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: "2fc5cfd821d20a272e18442cb6e566be"
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: tensorflow-serving
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - "--model_name={{.Name}}"
    - --port=9000
    - --rest_api_port=8080
    - --model_base_path=/mnt/models
    - --rest_api_timeout_in_ms=60000
    command:
    - /usr/bin/tensorflow_model_server
    image: tensorflow/serving:2.6.2
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
      runAsUser: 1000
  protocolVersions:
  - v1
  - grpc-v1
  supportedModelFormats:
  - name: tensorflow
    autoSelect: true
    priority: 2
    version: "1"
  - name: tensorflow
    autoSelect: true
    priority: 2
    version: "2"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-torchserve
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: fa8a1de41cc71a38905bb68ba58240af
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: torchserve
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8082"
  containers:
  - name: kserve-container
    args:
    - torchserve
    - --start
    - --model-store=/mnt/models/model-store
    - --ts-config=/mnt/models/config/config.properties
    env:
    - name: TS_SERVICE_ENVELOPE
      value: "{{.Labels.serviceEnvelope}}"
    image: pytorch/torchserve-kfs:0.9.0
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
      runAsUser: 1000
  protocolVersions:
  - v1
  - v2
  - grpc-v2
  supportedModelFormats:
  - name: pytorch
    autoSelect: true
    priority: 2
    version: "1"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-tritonserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: "80c7dcc4d51f6eced46ef851a8bd6a15"
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: tritonserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8002"
  containers:
  - name: kserve-container
    args:
    - tritonserver
    - --model-store=/mnt/models
    - --grpc-port=9000
    - --http-port=8080
    - --allow-grpc=true
    - --allow-http=true
    image: nvcr.io/nvidia/tritonserver:23.05-py3
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
      runAsNonRoot: true
      runAsUser: 1000
  protocolVersions:
  - v2
  - grpc-v2
  supportedModelFormats:
  - name: tensorrt
    autoSelect: true
    priority: 1
    version: "8"
  - name: tensorflow
    autoSelect: true
    priority: 1
    version: "1"
  - name: tensorflow
    autoSelect: true
    priority: 1
    version: "2"
  - name: onnx
    autoSelect: true
    priority: 1
    version: "1"
  - name: pytorch
    autoSelect: false
    priority: 3
    version: "1"
  - name: triton
    autoSelect: true
    priority: 1
    version: "2"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: kserve-vllmserver
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: f64d99082304cab2bf90c53ac62b199f
    kustomize.toolkit.fluxcd.io/prune: disabled
    serving.kserve.io/server-type: vllmserver
  labels:
    kserve-usher/install: kserve
spec:
  annotations:
    prometheus.kserve.io/path: /metrics
    prometheus.kserve.io/port: "8080"
  containers:
  - name: kserve-container
    args:
    - --port=8080
    - "--served-model-name={{.Name}}"
    - --model=/mnt/models
    command:
    - python
    - "-m"
    - vllm.entrypoints.openai.api_server
    env:
    - name: LMCACHE_USE_EXPERIMENTAL
      value: "True"
    - name: HF_HOME
      value: /tmp
    - name: VLLM_CONFIG_ROOT
      value: /tmp
    - name: VLLM_WORKER_MULTIPROC_METHOD
      value: spawn
    image: vllm/vllm-openai:latest
    readinessProbe:
      failureThreshold: 3
      httpGet:
        path: /v1/models
        port: 8080
      periodSeconds: 10
      timeoutSeconds: 5
    resources:
      limits:
        cpu: "1"
        memory: "2Gi"
      requests:
        cpu: "1"
        memory: "2Gi"
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      privileged: false
    startupProbe:
      failureThreshold: 61
      httpGet:
        path: /v1/models
        port: 8080
      periodSeconds: 30
      timeoutSeconds: 10
    volumeMounts:
    - name: devshm
      mountPath: /dev/shm
  supportedModelFormats:
  - name: vLLM
    autoSelect: true
    priority: 1
    version: "1"
  volumes:
  - name: devshm
    emptyDir:
      medium: Memory
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterStorageContainer
metadata:
  name: default
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: fe5445c6b15c039ad01e969df41d9cfb
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    kserve-usher/install: kserve
spec:
  container:
    name: storage-initializer
    image: kserve/storage-initializer:v0.20.0
    imagePullPolicy: IfNotPresent
    resources:
      limits:
        cpu: "1"
        memory: "1Gi"
      requests:
        cpu: "100m"
        memory: "100Mi"
  supportedUriFormats:
  - prefix: gs://
  - prefix: s3://
  - prefix: hdfs://
  - prefix: hf://
  - prefix: webhdfs://
  - regex: "https?://(.+)/(.+)"
  supportsMultiModelDownload: true
  workloadType: initContainer
---
apiVersion: v1
kind: Secret
metadata:
  name: usher-certificates
  labels:
    kserve-usher/install: kserve
  namespace: kserve
---
apiVersion: v1
kind: Service
metadata:
  name: usher
  labels:
    app.kubernetes.io/name: usher
    kserve-usher/install: kserve
  namespace: kserve
spec:
  ports:
  - name: webhook
    port: 443
    targetPort: webhook
  - name: metrics
    port: 8080
    targetPort: metrics
  selector:
    app.kubernetes.io/name: usher
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: usher
  labels:
    app.kubernetes.io/name: usher
    kserve-usher/install: kserve
  namespace: kserve
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: usher
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        sidecar.istio.io/inject: "false"
      labels:
        app.kubernetes.io/name: usher
    spec:
      containers:
      - name: manager
        args:
        - --leader-elect
        - --own-certificates
        command:
        - /manager
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: USHER_REGISTRATION
          value: usher.kserve
        image: usher:0.2.0
        livenessProbe:
          httpGet:
            path: /healthz
            port: probes
          periodSeconds: 20
          timeoutSeconds: 5
        ports:
        - name: webhook
          containerPort: 9443
        - name: metrics
          containerPort: 8080
        - name: probes
          containerPort: 8081
        readinessProbe:
          httpGet:
            path: /readyz
            port: probes
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          limits:
            memory: "300Mi"
          requests:
            cpu: "50m"
            memory: "64Mi"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: usher
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: usher
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: usher
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: inferenceservice.usher.kserve
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    kserve-usher/install: kserve
webhooks:
- name: inferenceservices.mutate.usher
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: usher
      namespace: kserve
      path: /mutate-serving-kserve-io-v1beta1-inferenceservice
  failurePolicy: Fail
  rules:
  - apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1beta1
    operations:
    - CREATE
    - UPDATE
    resources:
    - inferenceservices
    scope: "*"
  sideEffects: None
- name: pods.mutate.usher
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: usher
      namespace: kserve
      path: /mutate-pods
  failurePolicy: Fail
  namespaceSelector:
    matchExpressions:
    - key: control-plane
      operator: DoesNotExist
  objectSelector:
    matchExpressions:
    - key: serving.kserve.io/inferenceservice
      operator: Exists
  reinvocationPolicy: IfNeeded
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - pods
    scope: "*"
  sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: usher.kserve
  annotations:
    admissions.enforcer/disabled: "true"
  labels:
    kserve-usher/install: kserve
webhooks:
- name: inferenceservices.validate.usher
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: usher
      namespace: kserve
      path: /validate-serving-kserve-io-v1beta1-inferenceservice
  failurePolicy: Fail
  rules:
  - apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1beta1
    operations:
    - CREATE
    - UPDATE
    resources:
    - inferenceservices
    scope: "*"
  sideEffects: None
- name: trainedmodels.validate.usher
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: usher
      namespace: kserve
      path: /validate-serving-kserve-io-v1alpha1-trainedmodel
  failurePolicy: Fail
  rules:
  - apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - trainedmodels
    scope: "*"
  sideEffects: None
- name: inferencegraphs.validate.usher
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: usher
      namespace: kserve
      path: /validate-serving-kserve-io-v1alpha1-inferencegraph
  failurePolicy: Fail
  rules:
  - apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - inferencegraphs
    scope: "*"
  sideEffects: None
- name: servingruntimes.validate.usher
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: usher
      namespace: kserve
      path: /validate-serving-kserve-io-v1alpha1-servingruntime
  failurePolicy: Fail
  rules:
  - apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - servingruntimes
    scope: "*"
  sideEffects: None
- name: clusterservingruntimes.validate.usher
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: usher
      namespace: kserve
      path: /validate-serving-kserve-io-v1alpha1-clusterservingruntime
  failurePolicy: Fail
  matchConditions:
  - name: not-stock
    expression: "(request.operation == 'UPDATE' && object.spec != oldObject.spec) || !has(object.metadata.labels) || !('kserve-usher/install' in object.metadata.labels) || !(request.name in ['kserve-autogluonserver', 'kserve-lgbserver', 'kserve-paddleserver', 'kserve-pmmlserver', 'kserve-sklearnserver', 'kserve-xgbserver', 'kserve-predictiveserver', 'kserve-huggingfaceserver', 'kserve-huggingfaceserver-multinode', 'kserve-mlserver', 'kserve-tensorflow-serving', 'kserve-torchserve', 'kserve-tritonserver', 'kserve-vllmserver'])"
  rules:
  - apiGroups:
    - serving.kserve.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - clusterservingruntimes
    scope: "*"
  sideEffects: None
