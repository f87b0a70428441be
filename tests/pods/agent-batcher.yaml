# The agent as batcher, and the HTTP or TCP probe that it takes over. The probes spell out the API server's defaults.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: agent-batcher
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
  name: http
  namespace: agent-batcher
spec:
  predictor:
    batcher: {maxBatchSize: 8, maxLatency: 100}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/a
      ports:
      - {containerPort: 8085}
      securityContext: {runAsNonRoot: true, runAsUser: 1200}
      readinessProbe:
        httpGet:
          path: /ready
          port: 8085
          host: probe.example.com
          scheme: HTTP
          httpHeaders:
          - {name: X-Probe, value: kubelet}
        initialDelaySeconds: 4
        timeoutSeconds: 2
        periodSeconds: 7
        successThreshold: 1
        failureThreshold: 5
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: tcp
  namespace: agent-batcher
spec:
  predictor:
    batcher: {}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/b
      readinessProbe:
        tcpSocket: {port: 8080, host: probe.example.com}
        initialDelaySeconds: 4
        timeoutSeconds: 2
        periodSeconds: 7
        successThreshold: 1
        failureThreshold: 5
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: exec
  namespace: agent-batcher
spec:
  predictor:
    batcher: {maxLatency: 50}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/c
      readinessProbe:
        exec: {command: [/ready]}
