# Canaries, hosts and routes.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: canary-unsupported
at: spec.canary
change:
  spec:
    canary:
    - {trafficPercent: 0, predictor: {name: next, model: {modelFormat: {name: sklearn}}}}
  metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}
---
rule: canary-name
at: spec.canary[0].predictor.name
change:
  spec:
    canary:
    - {trafficPercent: 0, predictor: {}}
---
rule: canary-name
at: spec.canary[1].predictor.name
change:
  spec:
    canary:
    - {trafficPercent: 0, predictor: {name: next, model: {modelFormat: {name: sklearn}}}}
    - {trafficPercent: 0, predictor: {name: next, model: {modelFormat: {name: sklearn}}}}
---
rule: canary-share
at: spec.canary
change:
  spec:
    canary:
    - {trafficPercent: 60, predictor: {name: next, model: {modelFormat: {name: sklearn}}}}
    - {trafficPercent: 60, predictor: {name: next2, model: {modelFormat: {name: sklearn}}}}
---
rule: canary-scaling
at: spec.canary[0].predictor.maxReplicas
change:
  spec:
    canary:
    - {trafficPercent: 0, predictor: {name: next, maxReplicas: 2, model: {modelFormat: {name: sklearn}}}}
---
rule: canary-scaling
at: spec.canary[0].predictor.minReplicas
change:
  spec:
    canary:
    - {trafficPercent: 0, predictor: {name: next, minReplicas: 2, model: {modelFormat: {name: sklearn}}}}
---
rule: canary-without-traffic
at: spec.canary[0].trafficPercent
change:
  spec:
    canary:
    - {trafficPercent: 10, predictor: {name: next, model: {modelFormat: {name: sklearn}}}}
---
# With this domain no route is made.
rule: canary-without-traffic
at: spec.canary[0].trafficPercent
config: {ingress: {enableGatewayApi: true, ingressDomain: svc.cluster.local}}
change:
  spec:
    canary:
    - {trafficPercent: 10, predictor: {name: next, model: {modelFormat: {name: sklearn}}}}
---
rule: python-path
at: spec.canary[0].predictor.model.env
change:
  spec:
    canary:
    - trafficPercent: 0
      predictor: {name: next, model: {modelFormat: {name: sklearn}, env: [{name: PYTHONPATH}]}}
onlyWarns: true
---
rule: api-missing
at: spec
config: {ingress: {enableGatewayApi: true}}
lacks: [httproutes.gateway.networking.k8s.io]
---
rule: invalid-host
at: metadata
config: {ingress: {domainTemplate: "{{ .Labels.team }}.example.com"}}
---
rule: host-shared
at: metadata.name
hostsTaken: true
