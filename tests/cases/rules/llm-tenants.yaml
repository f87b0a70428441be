# What usher would do for an LLMInferenceService, and its writer may not do or did not mean.
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata: {name: chat, namespace: team}
spec:
  model: {uri: "hf://acme/tiny"}
  router:
    route:
      http:
        spec:
          parentRefs: [{name: door, namespace: kserve}]
          rules: [{matches: [{path: {value: /team/chat}}], backendRefs: [{name: chat, port: 80}]}]
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: kserve-config-llm-template, namespace: kserve}
spec:
  template: {containers: [{name: main, image: "server:1"}]}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: kserve-config-llm-scheduler, namespace: kserve}
spec:
  router: {scheduler: {template: {containers: [{name: main, image: "picker:1"}]}}}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: kserve-config-llm-router-route, namespace: kserve}
spec: {}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: wide, namespace: team}
spec:
  router: {route: {http: {spec: {hostnames: [other.example.com]}}}}
---
rule: llm-route-forbidden
at: spec.router.route
change: {spec: {router: {route: {http: {spec: {rules: [{matches: [{path: {value: /other/chat}}]}]}}}}}}
tenant: true
---
rule: llm-route-forbidden
at: spec.router.route
change: {spec: {baseRefs: [{name: wide}]}}
tenant: true
---
rule: llm-scheduler-unbound
at: spec.router.scheduler
change: {spec: {router: {scheduler: {}}}}
tenant: true
---
rule: protection-ignored
at: "metadata.labels[networking.kserve.io/visibility]"
change: {metadata: {labels: {networking.kserve.io/visibility: cluster-local}}}
