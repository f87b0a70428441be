# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- patch: |-
    [
      {
        "op": "replace",
        "path": "/data/storageInitializer",
        "value": "{\n  \"cpuLimit\": \"1\",\n  \"cpuRequest\": \"100m\",\n  \"enableModelcar\": true,\n  \"image\": \"kserve/storage-initializer:v0.20.0\",\n  \"memoryLimit\": \"1Gi\",\n  \"memoryRequest\": \"100Mi\"\n}"
      }
    ]
  target:
    kind: ConfigMap
    name: inferenceservice-config
- patch: |-
    [
      {
        "op": "replace",
        "path": "/metadata/annotations/kserve-usher~1installed-spec",
        "value": "e0a6634712c33069052d4294889ff3de"
      },
      {
        "op": "remove",
        "path": "/spec/containers/0/securityContext/runAsUser"
      }
    ]
  target:
    kind: ClusterServingRuntime
    name: kserve-tensorflow-serving
- patch: |-
    [
      {
        "op": "replace",
        "path": "/metadata/annotations/kserve-usher~1installed-spec",
        "value": "f8a89965c83f4967c002d3bb78f258d5"
      },
      {
        "op": "remove",
        "path": "/spec/containers/0/securityContext/runAsUser"
      }
    ]
  target:
    kind: ClusterServingRuntime
    name: kserve-torchserve
- patch: |-
    [
      {
        "op": "replace",
        "path": "/metadata/annotations/kserve-usher~1installed-spec",
        "value": "5ebcf4ca6812580a7ae4c340c0943137"
      },
      {
        "op": "remove",
        "path": "/spec/containers/0/securityContext/runAsUser"
      }
    ]
  target:
    kind: ClusterServingRuntime
    name: kserve-tritonserver
