# Azure variables: all nine, the older AZ_ keys, a token with no tenant, and the storage access key alone.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: azure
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
  name: full
  namespace: azure
stringData:
  AZURE_ACCESS_EXPIRES_ON_SECONDS: fake
  AZURE_ACCESS_TOKEN: fake
  AZURE_ACCOUNT_NAME: fake
  AZURE_CLIENT_ID: fake
  AZURE_CLIENT_SECRET: fake
  AZURE_SERVICE_URL: fake
  AZURE_STORAGE_ACCESS_KEY: fake
  AZURE_SUBSCRIPTION_ID: fake
  AZURE_TENANT_ID: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: older
  namespace: azure
stringData:
  AZ_CLIENT_ID: fake
  AZ_CLIENT_SECRET: fake
  AZ_SUBSCRIPTION_ID: fake
  AZ_TENANT_ID: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: token
  namespace: azure
stringData:
  AZURE_ACCESS_TOKEN: fake
---
apiVersion: v1
kind: Secret
metadata:
  name: key
  namespace: azure
stringData:
  AZURE_STORAGE_ACCESS_KEY: fake
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: default
  namespace: azure
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: full
  namespace: azure
  annotations:
    serving.kserve.io/storageSecretName: full
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: https://blobs.example.com/models/full
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: older
  namespace: azure
  annotations:
    serving.kserve.io/storageSecretName: older
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: https://blobs.example.com/models/older
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: token
  namespace: azure
  annotations:
    serving.kserve.io/storageSecretName: token
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: https://blobs.example.com/models/token
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: key
  namespace: azure
  annotations:
    serving.kserve.io/storageSecretName: key
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: https://blobs.example.com/models/key
