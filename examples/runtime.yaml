# Your own model server, and a service that it is selected for.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: catboost
spec:
  supportedModelFormats:
  - {name: catboost, autoSelect: true}
  containers:
  - name: kserve-container
    image: registry.example.com/catboost-server:2.0
    args: ["--model_name={{.Name}}", --model_dir=/mnt/models]
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: demand
spec:
  predictor:
    model:
      modelFormat:
        name: catboost
      storageUri: oci://registry.example.com/models/demand:7
