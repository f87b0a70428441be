# A model in a private bucket. The Secret reaches the download through the ServiceAccount.
apiVersion: v1
kind: Secret
metadata:
  name: bucket-reader
  annotations:
    serving.kserve.io/s3-endpoint: minio.storage.svc:9000
    serving.kserve.io/s3-usehttps: "0"
stringData:
  AWS_ACCESS_KEY_ID: replace-me
  AWS_SECRET_ACCESS_KEY: replace-me
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bucket-reader
secrets:
- name: bucket-reader
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: churn
spec:
  predictor:
    serviceAccountName: bucket-reader
    model:
      modelFormat:
        name: xgboost
      storageUri: s3://models/churn
