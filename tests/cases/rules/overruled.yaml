# What would run, but not as it was written.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: overruled
at: "metadata.labels.app"
change:
  metadata: {labels: {app: mine}}
---
rule: overruled
at: "spec.predictor.model.env[0]"
change:
  spec:
    predictor: {model: {env: [{name: INFERENCE_SERVICE_NAME, value: mine}]}}
---
rule: overruled
at: "spec.predictor.model.securityContext.runAsUser"
change:
  spec:
    predictor: {model: {storageUri: "oci://a/b", securityContext: {runAsUser: 1000}}}
---
rule: image-rewritten
at: "spec.predictor.model.image"
change:
  spec:
    predictor: {model: {modelFormat: {name: huggingface}, image: "a/b:7", resources: {limits: {nvidia.com/gpu: 1}}}}
---
rule: image-rewritten
at: "spec.predictor.model.image"
change:
  spec:
    predictor: {model: {image: "a/b:7", runtimeVersion: "8"}}
---
rule: shadowed
at: "spec.predictor.initContainers[0].name"
change:
  spec:
    predictor: {initContainers: [{name: storage-initializer, image: a/b}]}
---
rule: shadowed
at: "spec.predictor.containers[0].name"
change:
  spec:
    predictor: {logger: {mode: all}, containers: [{name: agent, image: a/b}]}
---
rule: cannot-scale
at: "spec.predictor.maxReplicas"
change:
  spec:
    predictor: {scaleTarget: 50}
---
rule: cannot-scale
at: "spec.predictor.scaleTarget"
change:
  spec:
    predictor: {scaleMetric: memory, maxReplicas: 3}
---
rule: cannot-scale
at: "spec.predictor.containers[0].resources.requests.cpu"
change:
  spec:
    predictor: {maxReplicas: 3, containers: [{name: shipper, image: a/b}]}
---
rule: predictor-unreachable
at: "spec.canary[0].trafficPercent"
change:
  spec: {transformer: {containers: [{image: a/b}]}, canary: [{trafficPercent: 30, predictor: {name: next, model: {modelFormat: {name: sklearn}, storageUri: "s3://a/b"}}}]}
---
rule: predictor-unreachable
at: "spec.transformer"
config: {service: {serviceClusterIPNone: true}}
change:
  spec: {transformer: {containers: [{image: a/b}]}}
---
rule: transformer-needs-knative
at: "spec.transformer"
change:
  metadata: {annotations: {serving.kserve.io/deploymentMode: ModelMesh}}
  spec: {transformer: {containers: [{image: a/b}]}}
---
rule: no-effect
at: "spec.predictor.minReplicas"
change:
  metadata: {annotations: {serving.kserve.io/deploymentMode: ModelMesh}}
  spec:
    predictor: {minReplicas: 2}
---
rule: no-effect
at: "metadata.annotations[serving.kserve.io/secretName]"
change:
  metadata: {annotations: {serving.kserve.io/secretName: s3}}
---
rule: protection-ignored
at: "metadata.annotations[networking.kserve.io/visibility]"
change:
  metadata: {annotations: {networking.kserve.io/visibility: cluster-local}}
---
rule: protection-ignored
at: "metadata.labels[networking.kserve.io/visibility]"
change:
  metadata: {labels: {networking.kserve.io/visibility: private}}
---
rule: protection-ignored
at: "spec.predictor.labels[networking.kserve.io/visibility]"
change:
  spec:
    predictor: {labels: {networking.kserve.io/visibility: cluster-local}}
---
rule: no-effect
at: "metadata.labels[serving.kserve.io/deploymentMode]"
change:
  metadata: {labels: {serving.kserve.io/deploymentMode: Knative}}
---
rule: no-effect
at: "spec"
config: {ingress: {pathTemplate: "/{{ .Name }}"}}
---
# Both are iris-team-a.example.com, and neither has an address yet.
rule: host-shared
at: metadata.name
beside: "{apiVersion: serving.kserve.io/v1beta1, kind: InferenceService, metadata: {name: iris-team, namespace: a}}"
change:
  metadata: {namespace: team-a}
---
rule: wrong-port
at: "spec.predictor.model.ports[0].containerPort"
change:
  spec:
    predictor: {model: {ports: [{containerPort: 9000}]}}
---
rule: wrong-port
at: "spec.predictor.model.readinessProbe.httpGet.port"
change:
  spec:
    predictor: {model: {readinessProbe: {httpGet: {port: http}}}}
---
rule: shadowed
at: "spec.predictor.model.volumeMounts[0].mountPath"
change:
  spec:
    predictor: {volumes: [{name: a, emptyDir: {}}], model: {storageUri: "oci://a/b", volumeMounts: [{name: a, mountPath: /mnt/models}]}}
---
rule: agent-setting
at: "spec.predictor.batcher.maxBatchSize"
change:
  spec:
    predictor: {batcher: {maxBatchSize: 0}}
---
rule: predictor-unreachable
at: "spec.transformer.containers[0].args"
change:
  spec: {transformer: {containers: [{image: a/b, args: [--predictor_host, iris-predictor-default]}]}}
---
rule: predictor-unreachable
at: "spec.transformer"
change:
  spec: {transformer: {containers: [{image: a/b}]}, predictor: {model: {args: [--model_name=chat]}}}
---
rule: protection-ignored
at: "metadata.labels[networking.kserve.io/visiblity]"
change:
  metadata: {labels: {networking.kserve.io/visiblity: cluster-local}}
---
rule: no-effect
at: "metadata.annotations[serving.kserve.io/minReplicas]"
change:
  metadata: {annotations: {serving.kserve.io/minReplicas: "2"}}
---
rule: invalid-value
at: "spec.predictor.model.env[1]"
change:
  spec:
    predictor: {model: {env: [{name: A}, {name: A}]}}
