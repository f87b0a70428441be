apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata: {name: chat, namespace: team}
spec:
  model: {uri: "hf://acme/tiny"}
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
rule: llm-name
at: metadata.name
change: {metadata: {name: llama-3.1}}
---
rule: llm-name
at: metadata.name
change: {metadata: {name: 7b}}
---
rule: llm-template-syntax
at: spec.template.containers[0].args[0]
change: {spec: {template: {containers: [{name: main, args: ["{{ message['role'] }}"]}]}}}
---
rule: llm-other-version
at: spec.model.criticality
change: {spec: {model: {criticality: Critical}}}
---
rule: llm-own-label
at: "spec.labels[app.kubernetes.io/name]"
change: {spec: {labels: {app.kubernetes.io/name: other}}}
---
rule: llm-replaces-pods
at: spec.labels
change: {spec: {labels: {tier: gold}}}
stored: {spec: {labels: {tier: silver}}}
---
rule: llm-replaces-pods
at: spec.prefill
change: {spec: {prefill: {replicas: 1}}}
stored: {spec: {prefill: null}}
---
rule: llm-route-conflict
at: spec.router.route.http
change: {spec: {router: {route: {http: {refs: [{name: own}], spec: {}}}}}}
---
rule: llm-route-conflict
at: spec.router.route.http.refs
change: {spec: {router: {gateway: {}, route: {http: {refs: [{name: own}]}}}}}
---
rule: llm-route-conflict
at: spec.router.route.http.spec.parentRefs
change: {spec: {router: {gateway: {refs: [{name: a}]}, route: {http: {spec: {parentRefs: [{name: a}]}}}}}}
onlyWarns: true
---
rule: llm-group
at: spec.router.route.weight
change: {spec: {router: {route: {group: chat}}}}
---
rule: llm-group
at: spec.router.route.group
change: {spec: {router: {route: {weight: 1}}}}
---
rule: llm-scheduler-replicas
at: spec.router.scheduler.replicas
change: {spec: {router: {scheduler: {replicas: 0}}}}
---
rule: llm-scheduler-config
at: spec.router.scheduler.config
change: {spec: {router: {scheduler: {config: {}}}}}
---
rule: llm-no-route
at: spec.router.ingress
change: {spec: {router: {ingress: {}}}}
---
rule: llm-never-ready
at: spec.router.scheduler
change: {spec: {router: {scheduler: {}}}}
---
rule: llm-parallelism
at: spec.worker
change: {spec: {worker: {containers: [{name: main}]}}}
---
rule: llm-parallelism
at: spec.prefill.parallelism.dataLocal
change: {spec: {prefill: {parallelism: {data: 4}}}}
---
rule: llm-group-size
at: spec.parallelism
change: {spec: {parallelism: {pipeline: 4}}}
stored: {spec: {parallelism: {pipeline: 2}}}
---
rule: llm-cache-tiers
at: spec.kvCacheOffloading.secondary[0].fileSystem
change: {spec: {kvCacheOffloading: {cpu: 1Gi, secondary: [{fileSystem: {}}]}}}
---
rule: llm-scaling
at: spec.scaling
change: {spec: {replicas: 1, scaling: {maxReplicas: 2, wva: {hpa: {}}}}}
---
rule: llm-scaling
at: spec.scaling.wva
change: {spec: {scaling: {maxReplicas: 2}}}
---
rule: llm-keda
at: spec.scaling.wva.keda.idleReplicaCount
change: {spec: {scaling: {minReplicas: 1, maxReplicas: 2, wva: {keda: {idleReplicaCount: 1}}}}}
---
rule: llm-mixed-scalers
at: spec.prefill.scaling.wva
change: {spec: {scaling: {maxReplicas: 2, wva: {hpa: {}}}, prefill: {scaling: {maxReplicas: 2, wva: {keda: {}}}}}}
---
rule: llm-model-uri
at: spec.model.uri
change: {spec: {model: {uri: acme/tiny}}}
---
rule: llm-adapter
at: spec.model.lora.adapters[0].uri
change: {spec: {model: {lora: {adapters: [{name: a, uri: "oci://acme/a"}]}}}}
---
rule: llm-adapter
at: spec.model.lora.adapters[0].name
change: {spec: {model: {lora: {adapters: [{name: chat, uri: "hf://acme/a"}]}}}}
---
rule: llm-confidential
at: spec.model.confidential.resourceId
change: {spec: {model: {confidential: {enabled: true, resourceId: key}}}}
---
rule: llm-devices
at: "metadata.annotations[serving.kserve.io/exp-dra-device-class]"
change: {metadata: {annotations: {serving.kserve.io/exp-dra-device-count: "2"}}}
---
rule: cannot-render
at: spec.baseRefs[0]
change: {spec: {baseRefs: [{name: absent}]}}
onlyWarns: true
---
rule: cannot-render
at: spec
change: {spec: {tracing: {}}}
onlyWarns: true
---
rule: api-missing
at: "metadata.annotations[serving.kserve.io/exp-dra-device-class]"
change: {metadata: {annotations: {serving.kserve.io/exp-dra-device-class: gpu}}}
lacks: [resourceclaimtemplates.resource.k8s.io]
---
rule: llm-adapter
at: spec.model.lora.adapters[1].name
change: {spec: {model: {lora: {adapters: [{name: sql/v1, uri: "hf://acme/a"}, {name: sql-v1, uri: "hf://acme/b"}]}}}}
---
rule: pod-security
at: spec.template.containers[0].securityContext.privileged
beside: |
  {apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {pod-security.kubernetes.io/enforce: baseline}}}
change: {spec: {template: {containers: [{name: main, securityContext: {privileged: true}}]}}}
---
rule: pod-security
at: spec.router.scheduler.template.hostNetwork
beside: |
  {apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {pod-security.kubernetes.io/enforce: baseline}}}
change: {spec: {router: {scheduler: {template: {hostNetwork: true, containers: [{name: main}]}}}}}
---
# What a config brings is judged too.
rule: pod-security
at: spec
beside: |
  {apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {pod-security.kubernetes.io/enforce: baseline}}}
  ---
  apiVersion: serving.kserve.io/v1alpha2
  kind: LLMInferenceServiceConfig
  metadata: {name: shared-memory}
  spec: {template: {hostIPC: true, containers: [{name: main}]}}
change: {spec: {baseRefs: [{name: shared-memory}]}}
---
# The pod is judged as it is once the model's download has been added.
rule: kubernetes-refuses
at: spec.template.containers[0].volumeMounts[0].name
onlyWarns: true
change: {spec: {template: {containers: [{name: main, volumeMounts: [{name: absent, mountPath: /data}]}]}}}
---
rule: cannot-render
at: spec.model.uri
change: {spec: {model: {uri: "gs://models/tiny"}, baseRefs: [{name: later}]}}
