# Made by `usher generate deploy`. Change src/install, not this file.
---
meshImages:
  modelMeshImage:
    name: kserve/modelmesh
  restProxy:
    image:
      name: kserve/rest-proxy
  storageHelperImage:
    name: kserve/modelmesh-runtime-adapter
meshRuntimes:
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: mlserver-1.x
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: ovms-1.x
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: torchserve-0.x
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: triton-2.x
    annotations:
      maxLoadingConcurrency: "2"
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
runtimes:
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-autogluonserver
    annotations:
      serving.kserve.io/server-type: autogluonserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-lgbserver
    annotations:
      serving.kserve.io/server-type: lgbserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-paddleserver
    annotations:
      serving.kserve.io/server-type: paddleserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-pmmlserver
    annotations:
      serving.kserve.io/server-type: pmmlserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-sklearnserver
    annotations:
      serving.kserve.io/server-type: sklearnserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-xgbserver
    annotations:
      serving.kserve.io/server-type: xgbserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-predictiveserver
    annotations:
      serving.kserve.io/server-type: predictiveserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-huggingfaceserver
    annotations:
      serving.kserve.io/server-type: huggingfaceserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-huggingfaceserver-multinode
    annotations:
      serving.kserve.io/server-type: huggingfaceserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-mlserver
    annotations:
      serving.kserve.io/server-type: mlserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-tensorflow-serving
    annotations:
      serving.kserve.io/server-type: tensorflow-serving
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-torchserve
    annotations:
      serving.kserve.io/server-type: torchserve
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-tritonserver
    annotations:
      serving.kserve.io/server-type: tritonserver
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
- apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterServingRuntime
  metadata:
    name: kserve-vllmserver
    annotations:
      serving.kserve.io/server-type: vllmserver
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
storageContainer:
  apiVersion: serving.kserve.io/v1alpha1
  kind: ClusterStorageContainer
  metadata:
    name: default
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
