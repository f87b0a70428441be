# The servers of an LLMInferenceService, and their scaling.
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceService
metadata: {name: chat, namespace: team}
spec:
  model: {uri: "hf://acme/tiny", name: tiny}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: kserve-config-llm-template, namespace: kserve}
spec:
  annotations: {serving.kserve.io/model-based-routing-enabled: "true"}
  template: {containers: [{name: main, image: "server:1"}]}
---
apiVersion: serving.kserve.io/v1alpha2
kind: LLMInferenceServiceConfig
metadata: {name: kserve-config-llm-worker-data-parallel, namespace: kserve}
spec:
  template: {containers: [{name: main, image: "server:1"}]}
  worker: {containers: [{name: main, image: "server:1"}]}
---
case: a new service gets a Deployment and a Service, and its certificate once that has an address
expect:
  children: [Deployment/chat-kserve, Service/chat-kserve-workload-svc]
  status/Ready: Unknown NotCreated
  standing: Unknown NotReconciled
---
case: one that runs is ready at its address in the cluster
running: true
expect:
  status/Ready: "True"
  status/addresses: [{url: "http://chat-kserve-workload-svc.team.svc.cluster.local"}]
---
case: one that is stopped gives back its pods
running: true
edit: {metadata: {annotations: {serving.kserve.io/stop: "true"}}}
expect: {children: [], pruned/2: Deployment/chat-kserve, status/Ready: False Stopped}
---
case: one that is being deleted says so
edit: {metadata: {deletionTimestamp: "2027-01-01T00:00:00Z"}}
expect: {standing: False Terminating}
---
case: an account that does not exist holds back an edit, and what runs stays
running: true
edit: {spec: {template: {serviceAccountName: absent, containers: [{name: main}]}}}
expect: {status/Ready: False ServiceAccountNotFound, children: [], pruned: []}
---
case: an account that cannot be read makes nothing unready
running: true
unreadable: ServiceAccount
expect: {status/Ready: True ClusterUnreadable, pruned: []}
---
case: a template that fails is told
others: {LLMInferenceServiceConfig/kserve-config-llm-template: {spec: {labels: {a: "{{ .Nothing }}"}}}}
expect: {status/PresetsCombined: False CombineBaseError, children: []}
---
case: a model that nothing can load is told
change: {spec: {model: {uri: "ftp://models/tiny"}}}
expect: {status/Ready: False StorageUnavailable, children: []}
---
case: a model on a claim is mounted, and not downloaded
change: {spec: {model: {uri: "pvc://weights/tiny"}}}
expect:
  specs/Deployment chat-kserve/template/spec/initContainers: null
  specs/Deployment chat-kserve/template/spec/containers/0/volumeMounts:
    [{name: kserve-pvc-source, mountPath: /mnt/models, subPath: tiny, readOnly: true}]
---
case: image volumes are doubted before Kubernetes 1.35
config: {storageInitializer: {ociModelMode: native}}
kubernetes: 34
expect: {status/OciImageVolumeCompatible: Unknown ImageVolumeUnsupported}
---
case: workers make a group, with one pod for each node
change: {spec: {worker: {containers: [{name: main}]}, parallelism: {data: 8, dataLocal: 4}}}
expect:
  children: [ServiceAccount/chat-kserve-mn, LeaderWorkerSet/chat-kserve-mn, Service/chat-kserve-workload-svc]
  specs/LeaderWorkerSet chat-kserve-mn/leaderWorkerTemplate/size: 2
---
case: an HPA follows the variant autoscaler's metric
change: {spec: {scaling: {minReplicas: 2, maxReplicas: 5, wva: {hpa: {}}}}}
expect:
  specs/VariantAutoscaling chat-kserve-va:
    {minReplicas: 2, maxReplicas: 5, modelID: tiny, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: chat-kserve}}
  specs/HorizontalPodAutoscaler chat-kserve-hpa/metrics/0/external/metric:
    {name: wva_desired_replicas, selector: {matchLabels: {variant_name: chat-kserve-va}}}
---
case: an HPA that cannot scale is told
change: {spec: {scaling: {maxReplicas: 5, wva: {hpa: {}}}}}
running: true
children: {HorizontalPodAutoscaler/chat-kserve-hpa: {status: {conditions: [{type: ScalingActive, status: "False"}]}}}
expect: {status/ScalingReady: False ScalerFailing}
---
case: KEDA reads that metric from the config's Prometheus
config: {autoscaling-wva-controller-config: {prometheus: {url: "http://prometheus:9090"}}}
change: {spec: {scaling: {maxReplicas: 5, wva: {keda: {}}}}}
expect:
  specs/ScaledObject chat-kserve-keda/triggers/0/metadata/serverAddress: http://prometheus:9090
  specs/ScaledObject chat-kserve-keda/maxReplicaCount: 5
---
case: with no Prometheus in the config, KEDA's object is not made, but the servers are
change: {spec: {scaling: {maxReplicas: 5, wva: {keda: {}}}}}
expect: {obstacle: InvalidConfig, children/0: Deployment/chat-kserve, specs/ScaledObject chat-kserve-keda: null}
---
case: scalers go with the field
change: {spec: {scaling: {maxReplicas: 5, wva: {hpa: {}}}}}
running: true
edit: {spec: {scaling: null}}
expect: {pruned: [HorizontalPodAutoscaler/chat-kserve-hpa, VariantAutoscaling/chat-kserve-va]}
