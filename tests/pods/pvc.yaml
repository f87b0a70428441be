# A claim as the model's folder: read-only with a sub-path, and writable without one.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: plain
  namespace: pvc
spec:
  supportedModelFormats:
  - name: plain
  containers:
  - name: kserve-container
    image: example.com/server:1
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: below
  namespace: pvc
spec:
  predictor:
    volumes:
    - {name: scratch, emptyDir: {}}
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: pvc://shelf/spam/4
      volumeMounts:
      - {name: scratch, mountPath: /scratch}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: writable
  namespace: pvc
  annotations:
    storage.kserve.io/readonly: "false"
spec:
  predictor:
    model:
      modelFormat: {name: plain}
      runtime: plain
      storageUri: pvc://shelf
