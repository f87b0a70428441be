# Your own code in front of a model, with requests logged and batched on the way.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: reviews
spec:
  transformer:
    containers:
    - image: registry.example.com/tokenizer:1.4
  predictor:
    logger:
      mode: all
      url: http://audit.default
    batcher:
      maxBatchSize: 32
    model:
      modelFormat:
        name: tensorflow
      storageUri: gs://models/reviews
