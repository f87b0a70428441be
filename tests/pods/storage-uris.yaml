# storageUris in the pod template: downloads, claims and images, after the user's own volumes and init containers.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: storage-uris
spec:
  supportedModelFormats:
  - name: plain
  containers:
  - name: kserve-container
    image: example.com/server:1
---
apiVersion: v1
kind: Secret
metadata:
  name: gcs
  namespace: storage-uris
stringData:
  gcloud-application-credentials.json: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: hub
  namespace: storage-uris
stringData:
  HF_TOKEN: fake
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: loader
  namespace: storage-uris
secrets:
- name: gcs
- name: hub
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: mixed
  namespace: storage-uris
spec:
  predictor:
    serviceAccountName: loader
    storageUris:
    - {uri: "hf://example/base", mountPath: /mnt/fetched/base}
    - {uri: "pvc://words", mountPath: /mnt/words}
    - {uri: "oci://example.com/vision:1", mountPath: /mnt/vision/model}
    - {uri: "gs://models/adapter", mountPath: /mnt/fetched/adapter}
    - {uri: "pvc://tables", mountPath: /mnt/tables}
    - {uri: "oci://example.com/audio:1", mountPath: "/mnt/audio set/model"}
    - {uri: "oci+native://example.com/ranker:1", mountPath: /mnt/ranker}
    initContainers:
    - {name: warm, image: "example.com/warm:1"}
    volumes:
    - {name: scratch, emptyDir: {}}
    containers:
    - {name: transformer-container, image: "example.com/tokens:1"}
    model:
      modelFormat: {name: plain}
      runtime: plain
      env:
      - {name: THREADS, value: "2"}
      volumeMounts:
      - {name: scratch, mountPath: /scratch}
