# usher's own annotations for roll-outs.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: iris
  namespace: team
  annotations:
    kserve-usher/canary-split: replicas
    kserve-usher/max-unavailable: "1"
    kserve-usher/progress-deadline-seconds: "1800"
    kserve-usher/safe-rollout: "true"
spec:
  predictor:
    minReplicas: 4
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
  canary:
  - trafficPercent: 25
    predictor: {name: next, model: {modelFormat: {name: sklearn}, storageUri: s3://models/next}}
---
rule: invalid-option
at: "metadata.annotations[kserve-usher/canary-split]"
change: {metadata: {annotations: {kserve-usher/canary-split: "pods"}}}
---
rule: invalid-option
at: "metadata.annotations[kserve-usher/max-unavailable]"
change: {metadata: {annotations: {kserve-usher/max-unavailable: "0"}}}
---
rule: invalid-option
at: "metadata.annotations[kserve-usher/progress-deadline-seconds]"
change: {metadata: {annotations: {kserve-usher/progress-deadline-seconds: "30m"}}}
---
rule: invalid-option
at: "metadata.annotations[kserve-usher/safe-rollout]"
change: {metadata: {annotations: {kserve-usher/safe-rollout: "yes"}}}
---
rule: split-impossible
at: "metadata.annotations[kserve-usher/canary-split]"
config: {ingress: {enableGatewayApi: true}}
---
rule: split-impossible
at: spec.canary[0].trafficPercent
change:
  spec:
    canary:
    - {trafficPercent: 0, predictor: {name: next, model: {modelFormat: {name: sklearn}}}}
---
rule: split-impossible
at: spec.canary[0].predictor
change:
  spec:
    canary:
    - trafficPercent: 25
      predictor:
        name: next
        model: {modelFormat: {name: sklearn}, ports: [{name: h2c, containerPort: 8081}]}
---
rule: budget-too-wide
at: "metadata.annotations[kserve-usher/max-unavailable]"
change: {spec: {predictor: {minReplicas: 1}}}
---
rule: option-restarts
at: "metadata.annotations[kserve-usher/safe-rollout]"
config: {inferenceService: {serviceAnnotationDisallowedList: []}}
stored: {metadata: {annotations: {kserve-usher/safe-rollout: null}}}
---
rule: no-effect
at: "metadata.annotations[kserve-usher/safe-rollouts]"
change: {metadata: {annotations: {kserve-usher/safe-rollouts: "true"}}}
