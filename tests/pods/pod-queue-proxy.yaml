# A Knative pod: the agent copies the queue proxy's variables, and then the proxy gains those for metrics.
apiVersion: v1
kind: Secret
metadata:
  name: hub
  namespace: pod-queue-proxy
stringData:
  HF_TOKEN: fake
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: default
  namespace: pod-queue-proxy
secrets:
- name: hub
---
apiVersion: v1
kind: Pod
metadata:
  name: elastic
  namespace: pod-queue-proxy
  labels:
    serving.kserve.io/inferenceservice: elastic
    component: predictor
    endpoint: default
  annotations:
    internal.serving.kserve.io/storage-initializer-sourceuri: hf://example/small
    internal.serving.kserve.io/logger: "true"
    internal.serving.kserve.io/batcher: "true"
    serving.kserve.io/enable-metric-aggregation: "true"
    serving.kserve.io/enable-prometheus-scraping: "true"
    prometheus.kserve.io/port: "8082"
    prometheus.kserve.io/path: /stats
spec:
  containers:
  - name: kserve-container
    image: example.com/server:1
    ports:
    - {name: user-port, containerPort: 8085}
  - name: queue-proxy
    image: example.com/queue:1
    env:
    - {name: SERVING_SERVICE, value: elastic-predictor}
    - {name: USER_PORT, value: "8085"}
    - name: SERVING_POD
      valueFrom:
        fieldRef: {apiVersion: v1, fieldPath: metadata.name}
    ports:
    - {name: queue-port, containerPort: 8012}
    - {name: http-usermetric, containerPort: 9091}
