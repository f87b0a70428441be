apiVersion: serving.kserve.io/v1alpha1
kind: ClusterServingRuntime
metadata: {name: rival}
spec:
  protocolVersions: [v1]
  supportedModelFormats: [{name: sklearn, version: "1", autoSelect: true, priority: 1}]
  containers: [{name: server, image: a}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: inferenceservice-config}
data:
  deploy: '{"defaultDeploymentMode": "Standard",}'
  agent: '{"cpuLimit": "one", "cpuRequest": "1", "memoryLimit": "1Gi", "memoryRequest": "1Gi"}'
