# S3 variables: from every annotation of a Secret, from its data, and from two Secrets at once.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: s3-secrets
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
  name: annotated
  namespace: s3-secrets
  annotations:
    serving.kserve.io/s3-endpoint: s3.example.com:9000
    serving.kserve.io/s3-usehttps: "0"
    serving.kserve.io/s3-verifyssl: "1"
    serving.kserve.io/s3-useanoncredential: "false"
    serving.kserve.io/s3-region: north-1
    serving.kserve.io/s3-usevirtualbucket: "true"
    serving.kserve.io/s3-useaccelerate: "false"
    serving.kserve.io/s3-cabundle: /etc/s3-trust/roots.crt
    serving.kserve.io/s3-cabundle-configmap: s3-roots
stringData:
  AWS_ACCESS_KEY_ID: fake
  AWS_SECRET_ACCESS_KEY: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: stored
  namespace: s3-secrets
stringData:
  AWS_ACCESS_KEY_ID: fake
  AWS_SECRET_ACCESS_KEY: fake
  S3_ENDPOINT: https://other.example.com
  S3_VERIFY_SSL: "0"
  AWS_DEFAULT_REGION: south-2
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: annotated
  namespace: s3-secrets
secrets:
- name: annotated
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: two
  namespace: s3-secrets
secrets:
- name: stored
- name: annotated
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: annotated
  namespace: s3-secrets
spec:
  predictor:
    serviceAccountName: annotated
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/a
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: two
  namespace: s3-secrets
spec:
  predictor:
    serviceAccountName: two
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/b
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: named
  namespace: s3-secrets
  annotations:
    serving.kserve.io/storageSecretName: stored
spec:
  predictor:
    serviceAccountName: annotated
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: s3://models/c
