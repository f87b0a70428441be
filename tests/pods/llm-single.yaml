apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: large, namespace: team}
spec:
  template:
    containers:
      - name: main
        env: [{name: POOL, value: large}, {name: LEVEL, value: debug}]
        resources: {limits: {memory: 2048Mi, nvidia.com/gpu: 2}}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata:
  name: chat
  namespace: team
  labels: {kueue.x-k8s.io/queue-name: gpus, team: kept-out}
  annotations: {prometheus.io/scrape: "true", note: kept-out}
spec:
  baseRefs: [{name: large}]
  model:
    uri: hf://acme/tiny
    name: acme/tiny
    lora:
      maxRank: 16
      adapters: [{name: sql, uri: "pvc://adapters/sql"}, {name: law, uri: "hf://acme/law"}]
  parallelism: {tensor: 2}
  kvCacheOffloading:
    cpu: 1Gi
    secondary: [{fileSystem: {emptyDir: {size: 10Gi}}}]
  tracing: {}
  router: {route: {}, gateway: {}}
  template:
    terminationGracePeriodSeconds: 120
    containers: [{name: main, env: [{name: OWN, value: "{{ .Namespace }}"}]}]
