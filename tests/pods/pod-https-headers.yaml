# A download with HTTP headers from a Secret, as the user of Istio's proxy under its CNI plugin.
apiVersion: v1
kind: Secret
metadata:
  name: hub
  namespace: pod-https-headers
stringData:
  HF_TOKEN: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: gcs
  namespace: pod-https-headers
stringData:
  gcloud-application-credentials.json: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: web
  namespace: pod-https-headers
stringData:
  https-host: files.example.com
  headers: '{"Authorization": "Bearer fake"}'
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: loader
  namespace: pod-https-headers
secrets:
- name: hub
- name: web
- name: gcs
---
apiVersion: v1
kind: Pod
metadata:
  name: fetcher
  namespace: pod-https-headers
  labels:
    serving.kserve.io/inferenceservice: fetcher
  annotations:
    internal.serving.kserve.io/storage-initializer-sourceuri: https://files.example.com/models/a.zip
    sidecar.istio.io/interceptionMode: REDIRECT
    sidecar.istio.io/status: '{"containers": ["istio-proxy"]}'
spec:
  serviceAccountName: loader
  initContainers:
  - {name: istio-validation, image: "example.com/proxy:1"}
  containers:
  - {name: kserve-container, image: "example.com/server:1"}
  - name: istio-proxy
    image: example.com/proxy:1
    securityContext: {runAsUser: 1400}
