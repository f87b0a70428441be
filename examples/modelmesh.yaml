# Two small models in shared runtime pods, one of each kind. It needs `usher install --modelmesh`.
apiVersion: v1
kind: Secret
metadata:
  name: storage-config
stringData:
  minio: '{"type": "s3", "endpoint_url": "http://minio.storage:9000", "access_key_id": "replace-me", "secret_access_key": "replace-me"}'
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: digits
  annotations:
    serving.kserve.io/deploymentMode: ModelMesh
spec:
  predictor:
    model:
      modelFormat:
        name: sklearn
      storageUri: s3://models/digits.joblib
      storage:
        key: minio
---
apiVersion: serving.kserve.io/v1alpha1
kind: Predictor
metadata:
  name: mushrooms
spec:
  modelType:
    name: xgboost
  storage:
    key: minio
    path: mushrooms.json
    parameters:
      bucket: models
