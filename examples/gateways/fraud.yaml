# On two Gateways. It needs the Gateway API in the config, as ../install/gateway-paths.yaml has it.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: fraud
  annotations:
    serving.kserve.io/deploymentMode: Standard
    kserve-usher/gateways: edge/public/https,edge/internal
spec:
  predictor:
    model:
      modelFormat:
        name: sklearn
      storageUri: s3://models/fraud
