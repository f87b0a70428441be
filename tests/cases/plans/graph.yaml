# An InferenceGraph's router, in both modes.
apiVersion: serving.kserve.io/v1alpha1
kind: InferenceGraph
metadata: {name: chain, namespace: team}
spec: {nodes: {root: {routerType: Sequence, steps: [{serviceName: iris}]}}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec: {predictor: {model: {modelFormat: {name: sklearn}}}}
status: {address: {url: "http://iris-predictor.team.svc.cluster.local"}}
---
case: in Standard mode the router is a Deployment
running: true
expect: {children: [Service/chain, Deployment/chain, HorizontalPodAutoscaler/chain], status/Ready: "True"}
---
case: in Knative mode it is a Knative Service, whose URL is the graph's
change: {metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}}
running: true
expect: {children: [Knative Service/chain], status/url: "http://chain.team.example.com"}
---
case: it waits for a service that does not exist
others: {InferenceService/iris: null}
expect: {obstacle: ServiceNotFound, children: []}
---
case: it waits for a service's address
others: {InferenceService/iris: {status: null}}
expect: {obstacle: ServiceNotReady, children: []}
