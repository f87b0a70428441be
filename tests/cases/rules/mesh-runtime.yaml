apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata: {name: shared, namespace: team}
spec:
  multiModel: true
  grpcEndpoint: port:8085
  containers: [{name: triton, image: own}]
---
rule: mesh-autoscaler
at: metadata.annotations[serving.kserve.io/autoscalerClass]
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
mesh: true
---
rule: mesh-autoscaler
at: metadata.annotations[serving.kserve.io/max-scale]
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: hpa, serving.kserve.io/min-scale: "3"}}
mesh: true
---
rule: mesh-autoscaler
at: spec.replicas
change:
  spec: {replicas: 2}
  metadata: {annotations: {serving.kserve.io/autoscalerClass: hpa}}
mesh: true
---
rule: mesh-endpoint
at: spec.grpcEndpoint
change:
  spec: {grpcEndpoint: "8085"}
mesh: true
---
rule: mesh-endpoint
at: spec.grpcEndpoint
change:
  spec: {grpcEndpoint: null}
mesh: true
---
rule: mesh-endpoint
at: spec.grpcDataEndpoint
change:
  spec: {grpcEndpoint: "unix:/a/s", grpcDataEndpoint: "unix:/b/s"}
mesh: true
---
rule: mesh-adapter
at: spec.builtInAdapter.serverType
change:
  spec: {builtInAdapter: {serverType: caffe}}
mesh: true
---
rule: mesh-adapter
at: spec.builtInAdapter.serverType
change:
  spec: {builtInAdapter: {serverType: mlserver}}
mesh: true
---
rule: mesh-reserved
at: spec.containers[0].ports[0].containerPort
change:
  spec: {containers: [{name: a, ports: [{containerPort: 8089}]}]}
mesh: true
---
rule: mesh-reserved
at: spec.containers[0].lifecycle
change:
  spec: {containers: [{name: a, lifecycle: {}}]}
mesh: true
---
rule: mesh-name-too-long
at: metadata.name
change:
  metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
mesh: true
---
rule: mesh-affinity
at: spec.affinity.nodeAffinity
change:
  spec:
    affinity:
      nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}
mesh: true
