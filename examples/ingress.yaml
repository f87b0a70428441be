# Behind an internal Ingress controller, with a certificate of its own.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: fraud
  annotations:
    serving.kserve.io/deploymentMode: Standard
    kserve-usher/ingress-class: internal
    kserve-usher/tls-secret: fraud-tls
spec:
  predictor:
    model:
      modelFormat:
        name: sklearn
      storageUri: s3://models/fraud
