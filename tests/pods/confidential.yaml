# Every part of an initializer at once: credentials, a storage container, a CA bundle and a confidential model.
apiVersion: serving.kserve.io/v1alpha1
kind: ClusterStorageContainer
metadata:
  name: vault
spec:
  workloadType: initContainer
  supportedUriFormats:
  - prefix: vault://
  container:
    name: storage-initializer
    image: example.com/vault-loader:1
    env:
    - {name: VAULT_URL, value: "https://vault.example.com"}
    - {name: VAULT_RETRIES, value: "3"}
    volumeMounts:
    - {name: scratch, mountPath: /scratch}
    resources:
      limits: {memory: 3Gi}
---
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: confidential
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
  namespace: confidential
stringData:
  gcloud-application-credentials.json: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: s3
  namespace: confidential
  annotations:
    serving.kserve.io/s3-cabundle-configmap: s3-roots
stringData:
  AWS_ACCESS_KEY_ID: fake
  AWS_SECRET_ACCESS_KEY: fake
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: loader
  namespace: confidential
secrets:
- name: s3
- name: gcs
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: sealed
  namespace: confidential
spec:
  predictor:
    serviceAccountName: loader
    storageContainerName: vault
    volumes:
    - {name: scratch, emptyDir: {}}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: vault://models/sealed
      confidential:
        enabled: true
        resourceId: kbs:///default/key/fake
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: unnamed
  namespace: confidential
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/sealed
      confidential: {enabled: true}
