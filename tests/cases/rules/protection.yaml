# Marks of a service that ask for privacy or a guard, where nothing would read them.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: protection-ignored
at: "metadata.annotations[security.opendatahub.io/enable-auth]"
change: {metadata: {annotations: {security.opendatahub.io/enable-auth: "true"}}}
---
rule: protection-ignored
at: "spec.predictor.annotations[nginx.ingress.kubernetes.io/auth-url]"
change: {spec: {predictor: {annotations: {nginx.ingress.kubernetes.io/auth-url: "http://guard"}}}}
---
rule: protection-ignored
at: "metadata.annotations[nginx.ingress.kubernetes.io/auth-url]"
change: {metadata: {annotations: {nginx.ingress.kubernetes.io/auth-url: "http://guard"}}}
config: {ingress: {enableGatewayApi: true}}
---
rule: protection-ignored
at: "metadata.annotations[kserve-usher/tls-secret]"
change: {metadata: {annotations: {kserve-usher/tls-secret: own}}}
config: {deploy: {defaultDeploymentMode: Knative}}
---
rule: protection-ignored
at: spec.predictor.model.runtime
change: {spec: {predictor: {model: {runtime: private}}}}
beside: |
  apiVersion: serving.kserve.io/v1alpha1
  kind: ServingRuntime
  metadata: {name: private}
  spec:
    labels: {networking.kserve.io/visibility: cluster-local}
    supportedModelFormats: [{name: sklearn}]
    containers: [{name: kserve-container, image: "own:1"}]
