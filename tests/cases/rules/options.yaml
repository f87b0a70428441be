# usher's own annotations for routing, scaling and downloads.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: iris
  namespace: team
  annotations:
    kserve-usher/ingress-class: internal
    kserve-usher/tls-secret: iris-tls
    storage.kserve.io/initializer-memory-request: 2Gi
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: invalid-option
at: "metadata.annotations[kserve-usher/ingress-class]"
change: {metadata: {annotations: {kserve-usher/ingress-class: "Inner one"}}}
---
rule: invalid-option
at: "metadata.annotations[kserve-usher/tls-secret]"
change: {metadata: {annotations: {kserve-usher/tls-secret: other/tls}}}
---
rule: invalid-option
at: "metadata.annotations[kserve-usher/gateways]"
change: {metadata: {annotations: {kserve-usher/gateways: public}}}
config: {ingress: {enableGatewayApi: true}}
---
rule: invalid-option
at: "metadata.annotations[kserve-usher/hpa-metrics]"
change: {metadata: {annotations: {kserve-usher/hpa-metrics: '[{"type": "Pod"}]'}}}
---
rule: invalid-option
at: "metadata.annotations[kserve-usher/expose]"
change: {metadata: {annotations: {kserve-usher/expose: "yes"}}}
---
rule: invalid-option
at: "metadata.annotations[storage.kserve.io/initializer-cpu-limit]"
change: {metadata: {annotations: {storage.kserve.io/initializer-cpu-limit: "0"}}}
---
rule: invalid-option
at: "metadata.annotations[storage.kserve.io/initializer-memory-request]"
change: {metadata: {annotations: {storage.kserve.io/initializer-memory-request: 500m}}}
---
rule: protection-ignored
at: "metadata.annotations[kserve-usher/tls-secrets]"
change: {metadata: {annotations: {kserve-usher/tls-secrets: a}}}
---
rule: protection-ignored
at: "metadata.annotations[kserve-usher/gateways]"
change: {metadata: {annotations: {kserve-usher/gateways: edge/public}}}
---
rule: protection-ignored
at: "metadata.annotations[kserve-usher/expose]"
change: {metadata: {annotations: {kserve-usher/expose: "false"}}}
---
rule: no-effect
at: "metadata.annotations[storage.kserve.io/initializer-memory-limit]"
change: {metadata: {annotations: {storage.kserve.io/initializer-memory-limit: 1Gi}}}
---
rule: no-effect
at: "metadata.annotations[storage.kserve.io/initializer-mem-limit]"
change: {metadata: {annotations: {storage.kserve.io/initializer-mem-limit: 1Gi}}}
---
rule: protection-ignored
at: "metadata.annotations[kserve-usher/tls-secret]"
config: {ingress: {enableGatewayApi: true}}
---
rule: no-effect
at: "spec"
config: {ingress: {ingressPathTemplate: "/{{ .Namespace }}/{{ .Name }}"}}
---
rule: route-refused
at: "metadata.annotations[kubernetes.io/ingress.class]"
change: {metadata: {annotations: {kubernetes.io/ingress.class: istio}}}
