# What only `usher check` sees.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: unreadable
beside: "a:\n\tb: 1"
---
rule: given-twice
beside: "{apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, metadata: {name: iris}}"
---
rule: misnamed-kind
at: apiVersion
change: {apiVersion: serving.kserve.io/v1}
---
rule: misnamed-kind
at: kind
change: {kind: InferenceServise}
---
rule: invalid-config
at: data.deploy
change:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: inferenceservice-config}
  data: {deploy: '{"defaultDeploymentMode": "Raw"}'}
---
rule: invalid-metadata
at: metadata.namespace
change:
  metadata: {namespace: My_Team}
---
rule: invalid-metadata
at: metadata.labels.owner
change:
  metadata: {labels: {owner: a b}}
---
rule: unrendered-template
at: spec.predictor.serviceAccountName
change:
  spec:
    predictor: {serviceAccountName: "{{ .Values.account }}"}
---
rule: no-effect
at: data.ingress
change:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: inferenceservice-config}
  data: {ingress: '{"ingressGateway": "a/b", "ingressDomian": "a.example"}'}
