# The user's variables, arguments, ports, mounts and pod fields over a runtime's, and its templates.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: rich
  namespace: runtime-merge
spec:
  supportedModelFormats:
  - name: plain
  labels: {tier: runtime, origin: runtime}
  annotations: {example.com/tier: runtime, prometheus.kserve.io/port: "8082"}
  nodeSelector: {example.com/pool: slow, example.com/disk: ssd}
  tolerations:
  - {key: runtime, operator: Exists}
  imagePullSecrets:
  - name: runtime-pull
  volumes:
  - {name: shm, emptyDir: {medium: Memory}}
  - {name: cache, emptyDir: {}}
  containers:
  - name: watcher
    image: example.com/watcher:1
    args: ["{{.Name}}"]
  - name: kserve-container
    image: example.com/server:1
    args: ["--name={{.Name}}", "--team={{.Labels.team}}", "--space={{.Namespace}}"]
    env:
    - {name: FIRST, value: runtime}
    - {name: SHARED, value: runtime}
    - {name: LAST, value: "{{.Annotations.flavour}}"}
    ports:
    - {name: http, containerPort: 8080}
    - {name: metrics, containerPort: 8082}
    volumeMounts:
    - {name: shm, mountPath: /dev/shm}
    - {name: cache, mountPath: /cache}
    resources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {cpu: "2", memory: 2Gi}
  - name: transformer-container
    image: example.com/tokens:1
    args: ["--name={{.Name}}"]
    env:
    - {name: VOCABULARY, value: small}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: merged
  namespace: runtime-merge
  labels:
    team: search
    tier: service
  annotations:
    flavour: mild
    example.com/tier: service
spec:
  predictor:
    labels: {tier: predictor}
    nodeSelector: {example.com/pool: fast}
    tolerations:
    - {key: user, operator: Exists}
    imagePullSecrets:
    - name: user-pull
    volumes:
    - {name: notes, configMap: {name: notes}}
    - {name: cache, emptyDir: {sizeLimit: 1Gi}}
    containers:
    - name: shipper
      image: example.com/shipper:1
    - name: transformer-container
      image: example.com/tokens:2
      args: [--lower]
      env:
      - {name: LANGUAGE, value: en}
    model:
      modelFormat: {name: plain}
      runtime: rich
      runtimeVersion: "7"
      storageUri: s3://models/merged
      args: [--threads=2, "--alias={{.Name}}"]
      env:
      - {name: BEFORE, value: user}
      - {name: SHARED, value: user}
      - {name: AFTER, value: user}
      ports:
      - {name: admin, containerPort: 8090}
      - {name: stats, containerPort: 8082}
      volumeMounts:
      - {name: notes, mountPath: /notes}
      - {name: cache, mountPath: /cache, readOnly: true}
      resources:
        limits: {memory: 4Gi}
