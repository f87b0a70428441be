# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: predictors.serving.kserve.io
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    kserve-usher/install: kserve
spec:
  group: serving.kserve.io
  names:
    kind: Predictor
    listKind: PredictorList
    plural: predictors
    singular: predictor
  scope: Namespaced
  versions:
  - name: v1alpha1
    additionalPrinterColumns:
    - name: Type
      jsonPath: ".spec.modelType.name"
      type: string
    - name: Available
      jsonPath: ".status.available"
      type: boolean
    - name: ActiveModel
      jsonPath: ".status.activeModelState"
      type: string
    - name: TargetModel
      jsonPath: ".status.targetModelState"
      type: string
    - name: Transition
      jsonPath: ".status.transitionStatus"
      type: string
    - name: Age
      jsonPath: ".metadata.creationTimestamp"
      type: date
    schema:
      openAPIV3Schema:
        description: "A model that ModelMesh loads."
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: "The model's format and place."
            properties:
              gpu:
                enum:
                - required
                - preferred
                type: string
              modelType:
                description: "What kind of model it is. That selects a runtime."
                properties:
                  name:
                    type: string
                  version:
                    type: string
                required:
                - name
                type: object
              path:
                type: string
              protocolVersion:
                type: string
              runtime:
                properties:
                  name:
                    type: string
                required:
                - name
                type: object
              schemaPath:
                type: string
              serviceAccountName:
                type: string
              storage:
                description: "Where the model is."
                properties:
                  key:
                    type: string
                  parameters:
                    additionalProperties:
                      type: string
                    type: object
                  path:
                    type: string
                  persistentVolumeClaim:
                    properties:
                      claimName:
                        type: string
                      readOnly:
                        type: boolean
                    required:
                    - claimName
                    type: object
                  s3:
                    properties:
                      bucket:
                        type: string
                      secretKey:
                        type: string
                    required:
                    - secretKey
                    type: object
                  schemaPath:
                    type: string
                type: object
            required:
            - modelType
            type: object
          status:
            description: "What usher has found. Ready means that some version serves, and LatestDeploymentReady that the latest edit does."
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: mlserver-1.x
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: "7c1931bd9e0a623d8dc8d913ae8efd9e"
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    kserve-usher/install: kserve
spec:
  builtInAdapter:
    memBufferBytes: 134217728
    modelLoadingTimeoutMillis: 90000
    runtimeManagementPort: 8001
    serverType: mlserver
  containers:
  - name: mlserver
    env:
    - name: MLSERVER_MODELS_DIR
      value: /models/_mlserver_models/
    - name: MLSERVER_GRPC_PORT
      value: "8001"
    - name: MLSERVER_HTTP_PORT
      value: "8002"
    - name: MLSERVER_LOAD_MODELS_AT_STARTUP
      value: "false"
    - name: MLSERVER_MODEL_NAME
      value: unused
    - name: MLSERVER_HOST
      value: "127.0.0.1"
    - name: MLSERVER_GRPC_MAX_MESSAGE_LENGTH
      value: "-1"
    image: seldonio/mlserver:1.3.2
    resources:
      limits:
        cpu: "5"
        memory: "1Gi"
      requests:
        cpu: "500m"
        memory: "1Gi"
  grpcDataEndpoint: port:8001
  grpcEndpoint: port:8085
  multiModel: true
  protocolVersions:
  - grpc-v2
  supportedModelFormats:
  - name: sklearn
    autoSelect: true
    version: "0"
  - name: xgboost
    autoSelect: true
    version: "1"
  - name: lightgbm
    autoSelect: true
    version: "3"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: ovms-1.x
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: "007e3625a1c004a7433d3a8cf7d90cd4"
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    kserve-usher/install: kserve
spec:
  builtInAdapter:
    memBufferBytes: 134217728
    modelLoadingTimeoutMillis: 90000
    runtimeManagementPort: 8888
    serverType: ovms
  containers:
  - name: ovms
    args:
    - --port=8001
    - --rest_port=8888
    - --config_path=/models/model_config_list.json
    - --file_system_poll_wait_seconds=0
    - --grpc_bind_address=127.0.0.1
    - --rest_bind_address=127.0.0.1
    image: openvino/model_server:2022.2
    resources:
      limits:
        cpu: "5"
        memory: "1Gi"
      requests:
        cpu: "500m"
        memory: "1Gi"
  grpcDataEndpoint: port:8001
  grpcEndpoint: port:8085
  multiModel: true
  protocolVersions:
  - grpc-v1
  supportedModelFormats:
  - name: openvino_ir
    autoSelect: true
    version: opset1
  - name: onnx
    autoSelect: false
    version: "1"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: torchserve-0.x
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: "1439fe3c65c394a2aa6ba6f8b8d4a2c8"
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    kserve-usher/install: kserve
spec:
  builtInAdapter:
    memBufferBytes: 134217728
    modelLoadingTimeoutMillis: 90000
    runtimeManagementPort: 7071
    serverType: torchserve
  containers:
  - name: torchserve
    args:
    - "until test -e \"$TS_CONFIG_FILE\"; do sleep 1; done; exec torchserve --foreground --start"
    env:
    - name: TS_CONFIG_FILE
      value: /models/_torchserve_models/mmconfig.properties
    image: pytorch/torchserve:0.7.1-cpu
    resources:
      limits:
        cpu: "5"
        memory: "1Gi"
      requests:
        cpu: "500m"
        memory: "1Gi"
  grpcDataEndpoint: port:7070
  grpcEndpoint: port:8085
  multiModel: true
  supportedModelFormats:
  - name: pytorch-mar
    autoSelect: true
    version: "0"
---
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata:
  name: triton-2.x
  annotations:
    argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
    helm.sh/resource-policy: keep
    kserve-usher/installed-spec: dafddedfd83007f64ebd910014eafe9d
    kustomize.toolkit.fluxcd.io/prune: disabled
    maxLoadingConcurrency: "2"
  labels:
    kserve-usher/install: kserve
spec:
  builtInAdapter:
    memBufferBytes: 134217728
    modelLoadingTimeoutMillis: 90000
    runtimeManagementPort: 8001
    serverType: triton
  containers:
  - name: triton
    command:
    - /bin/sh
    - "-c"
    - "store=/models/_triton_models; mkdir -p $store && chmod 777 $store; exec tritonserver --model-repository=$store --model-control-mode=explicit --allow-http=true --allow-sagemaker=false --strict-model-config=false --strict-readiness=false"
    image: nvcr.io/nvidia/tritonserver:23.04-py3
    livenessProbe:
      exec:
        command:
        - curl
        - "-fsS"
        - "-m9"
        - http://localhost:8000/v2/health/live
      initialDelaySeconds: 5
      periodSeconds: 30
      timeoutSeconds: 10
    resources:
      limits:
        cpu: "5"
        memory: "1Gi"
      requests:
        cpu: "500m"
        memory: "1Gi"
  grpcDataEndpoint: port:8001
  grpcEndpoint: port:8085
  multiModel: true
  protocolVersions:
  - grpc-v2
  supportedModelFormats:
  - name: keras
    autoSelect: true
    version: "2"
  - name: onnx
    autoSelect: true
    version: "1"
  - name: pytorch
    autoSelect: true
    version: "1"
  - name: tensorflow
    autoSelect: true
    version: "1"
  - name: tensorflow
    autoSelect: true
    version: "2"
  - name: tensorrt
    autoSelect: true
    version: "7"
  - name: sklearn
    autoSelect: false
    version: "0"
  - name: xgboost
    autoSelect: false
    version: "1"
  - name: lightgbm
    autoSelect: false
    version: "3"
