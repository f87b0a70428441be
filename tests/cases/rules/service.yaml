# Names, mode, components and annotations.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: invalid-name
at: metadata.name
change:
  metadata: {name: 1st.model}
---
rule: name-too-long
at: metadata.name
change:
  metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
---
rule: invalid-predictor-name
at: spec.predictor.name
change:
  spec:
    predictor: {name: Blue}
---
rule: predictor-renamed
at: spec.predictor.name
change:
  spec:
    predictor: {name: green}
stored: {spec: {predictor: {name: blue}}}
---
rule: unknown-mode
at: metadata.annotations[serving.kserve.io/deploymentMode]
change:
  metadata: {annotations: {serving.kserve.io/deploymentMode: Raw}}
---
rule: mode-changed
at: metadata.annotations[serving.kserve.io/deploymentMode]
change:
  metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}
stored: {status: {deploymentMode: Standard}}
---
rule: knative-missing
at: metadata.annotations[serving.kserve.io/deploymentMode]
change:
  metadata: {annotations: {serving.kserve.io/deploymentMode: Knative}}
lacks: [services.serving.knative.dev]
---
rule: config-unusable
at: spec
config: {security: "{"}
---
rule: unknown-autoscaler
at: metadata.annotations[serving.kserve.io/autoscalerClass]
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: kpa}}
---
rule: misspelt-annotation
at: metadata.annotations[serving.kserve.io/deploymentmode]
change:
  metadata: {annotations: {serving.kserve.io/deploymentmode: Standard}}
---
rule: implementation
at: spec.predictor
change:
  spec:
    predictor: {model: null}
---
rule: implementation
at: spec.predictor
change:
  spec:
    predictor: {containers: [{name: kserve-container, image: own}]}
---
rule: server-unnamed
at: spec.predictor.containers
change:
  spec:
    predictor: {model: null, containers: [{name: a, image: a}, {name: b, image: b}]}
---
rule: model-name-set
at: spec.predictor.model.name
change:
  spec:
    predictor: {model: {name: server}}
---
rule: unknown-protocol
at: spec.predictor.containers[0].env
change:
  spec:
    predictor: {model: null, containers: [{image: own, env: [{name: PROTOCOL, value: v3}]}]}
---
rule: python-path
at: spec.predictor.model.env[0]
change:
  spec:
    predictor: {model: {env: [{name: PYTHONPATH, value: /x}]}}
---
rule: limit-below-request
at: spec.predictor.model.resources.limits.cpu
change:
  spec:
    predictor: {model: {resources: {limits: {cpu: 500m}, requests: {cpu: "1"}}}}
---
rule: replica-bounds
at: spec.predictor.minReplicas
change:
  spec:
    predictor: {minReplicas: 3, maxReplicas: 2}
---
rule: replica-bounds
at: spec.predictor.containerConcurrency
change:
  spec:
    predictor: {containerConcurrency: -1}
---
rule: logger-incomplete
at: spec.predictor.logger.mode
change:
  spec:
    predictor: {logger: {url: "http://audit"}}
---
rule: logger-incomplete
at: spec.predictor.logger.storage.key
change:
  spec:
    predictor: {logger: {mode: all, storage: {path: /logs, parameters: {}}}}
---
rule: legacy-framework
at: spec.predictor.sklearn
change:
  spec:
    predictor: {model: null, sklearn: {storageUri: s3://models/iris}}
---
rule: namespace-skipped
at: metadata.namespace
beside: "{apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {control-plane: x}}}"
---
rule: update-held
at: metadata.annotations[serving.kserve.io/disable-auto-update]
change:
  metadata: {annotations: {serving.kserve.io/disable-auto-update: "true"}}
stored:
  spec: {predictor: {minReplicas: 2}}
  status: {conditions: [{type: Ready, status: "True"}]}
---
rule: not-watched
at: metadata.namespace
unwatched: true
---
rule: invalid-value
at: spec.predictor.minReplicas
change:
  spec:
    predictor: {minReplicas: "1"}
---
rule: unknown-field
at: spec.predictor.minReplica
change:
  spec:
    predictor: {minReplica: 1}
---
rule: missing-field
at: spec.predictor.model.modelFormat.name
change:
  spec:
    predictor: {model: {modelFormat: {name: null}}}
