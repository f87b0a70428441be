apiVersion: serving.kserve.io/v1alpha1
kind: InferenceGraph
metadata: {name: chain, namespace: team}
spec:
  nodes:
    root: {routerType: Sequence, steps: [{serviceUrl: "http://first"}]}
---
rule: graph-without-root
at: spec.nodes
change:
  spec:
    nodes:
      root: null
---
rule: step-name-taken
at: spec.nodes.root.steps[1].name
change:
  spec:
    nodes:
      root: {steps: [{name: a, serviceUrl: "http://a"}, {name: a, serviceUrl: "http://b"}]}
---
rule: step-target
at: spec.nodes.root.steps[0]
change:
  spec:
    nodes:
      root: {steps: [{name: a}]}
---
rule: step-target
at: spec.nodes.root.steps[0]
change:
  spec:
    nodes:
      root: {steps: [{serviceName: a, serviceUrl: "http://a"}]}
---
rule: splitter-weights
at: spec.nodes.root.steps[0].weight
change:
  spec:
    nodes:
      root: {routerType: Splitter}
---
rule: splitter-weights
at: spec.nodes.root.steps
change:
  spec:
    nodes:
      root: {routerType: Splitter, steps: [{serviceUrl: "http://a", weight: 90}]}
---
rule: unknown-node
at: spec.nodes.root.steps[0].nodeName
change:
  spec:
    nodes:
      root: {steps: [{nodeName: rot}]}
---
rule: endless-cycle
at: spec.nodes.root.steps[0].nodeName
change:
  spec:
    nodes:
      root: {steps: [{nodeName: root}]}
---
rule: step-service-missing
at: spec.nodes.root.steps[0].serviceName
change:
  spec:
    nodes:
      root: {steps: [{serviceName: absent}]}
---
rule: name-too-long
at: metadata.name
change:
  metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
---
rule: limit-below-request
at: spec.resources.limits.memory
change:
  spec: {resources: {limits: {memory: 1Gi}, requests: {memory: 2Gi}}}
---
rule: cannot-render
at: spec
config: {router: "{}"}
---
rule: graph-without-root
at: spec.nodes
change:
  spec:
    nodes:
      root: null
unwatched: true
---
rule: pod-security
at: "spec"
beside: "{apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {pod-security.kubernetes.io/enforce: restricted}}}"
---
rule: knative-refuses
at: "spec.minReplicas"
change:
  metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}
  spec: {minReplicas: 3, maxReplicas: 2}
---
rule: no-effect
at: "spec.timeout"
change:
  spec: {timeout: 30}
---
rule: no-effect
at: "spec.nodes.root.steps[0].weight"
change:
  spec: {nodes: {root: {steps: [{serviceUrl: "http://a", weight: 50}]}}}
---
rule: protection-ignored
at: "metadata.annotations[networking.kserve.io/visibility]"
change: {metadata: {annotations: {kserve-usher/expose: "true", networking.kserve.io/visibility: cluster-local}}}
