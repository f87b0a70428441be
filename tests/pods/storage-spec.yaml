# A storage spec: by key with parameters and a CA bundle, by the default key, by type, and for storageUris.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: storage-spec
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
  name: storage-config
  namespace: storage-spec
stringData:
  lake: '{"type": "s3", "bucket": "lake", "secret_access_key": "fake", "cabundle_configmap": "lake-roots"}'
  default: '{"type": "s3", "bucket": "common", "secret_access_key": "fake"}'
  default_hdfs: '{"type": "hdfs", "HDFS_NAMENODE": "https://namenode.example.com:9871"}'
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: keyed
  namespace: storage-spec
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storage:
        key: lake
        path: fraud/7
        parameters: {region: north-1, bucket: archive}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: unkeyed
  namespace: storage-spec
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storage:
        path: /fraud/8
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: typed
  namespace: storage-spec
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storage:
        path: fraud/9
        parameters: {type: hdfs}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: several
  namespace: storage-spec
spec:
  predictor:
    storageUris:
    - {uri: "s3://lake/left", mountPath: /mnt/models/left}
    - {uri: "s3://lake/right", mountPath: /mnt/models/right}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storage:
        key: lake
        parameters: {region: north-1}
