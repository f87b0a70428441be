# Credentials for GCS, HDFS and Hugging Face, in the order of the ServiceAccount's list, whichever that is.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: gcs-hdfs-hub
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
  namespace: gcs-hdfs-hub
stringData:
  gcloud-application-credentials.json: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: hdfs
  namespace: gcs-hdfs-hub
stringData:
  HDFS_NAMENODE: https://namenode.example.com:9871
---
apiVersion: v1
kind: Secret
metadata:
  name: hub
  namespace: gcs-hdfs-hub
stringData:
  HF_TOKEN: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: s3
  namespace: gcs-hdfs-hub
stringData:
  AWS_ACCESS_KEY_ID: fake
  AWS_SECRET_ACCESS_KEY: fake
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: forward
  namespace: gcs-hdfs-hub
secrets:
- name: gcs
- name: hdfs
- name: hub
- name: s3
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: backward
  namespace: gcs-hdfs-hub
secrets:
- name: s3
- name: hub
- name: hdfs
- name: gcs
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hub
  namespace: gcs-hdfs-hub
secrets:
- name: hub
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: gcs
  namespace: gcs-hdfs-hub
spec:
  predictor:
    serviceAccountName: forward
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: gs://models/a
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: hdfs
  namespace: gcs-hdfs-hub
spec:
  predictor:
    serviceAccountName: backward
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: hdfs://models/b
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: hub
  namespace: gcs-hdfs-hub
spec:
  predictor:
    serviceAccountName: hub
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: hf://example/small:main
