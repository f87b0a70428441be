apiVersion: serving.kserve.io/v1alpha1
kind: InferenceGraph
metadata: {name: tangle}
spec:
  nodes:
    root:
      routerType: Splitter
      steps:
      - {nodeName: rank, weight: 60}
      - {nodeName: scroe, weight: 30}
    rank:
      routerType: Sequence
      steps: [{nodeName: root}, {serviceName: absent}, {name: idle}]
    score:
      routerType: Sequence
      steps: [{serviceUrl: "http://score", nodeName: rank, condition: "a"}]
