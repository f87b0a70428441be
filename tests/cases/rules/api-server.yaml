# What the API server would refuse of a child or a pod.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: kubernetes-refuses
at: "spec.predictor.containers[0].image"
onlyWarns: true
change:
  spec:
    predictor: {containers: [{name: sidecar}]}
---
rule: kubernetes-refuses
at: "spec.predictor.containers[1].name"
change:
  spec:
    predictor: {containers: [{name: a, image: a/a}, {name: a, image: a/b}]}
---
rule: kubernetes-refuses
at: "spec.predictor.model.resources.limits.gpu"
change:
  spec:
    predictor: {model: {resources: {limits: {gpu: 1}}}}
---
rule: kubernetes-refuses
at: "spec.predictor.model.resources.requests[nvidia.com/gpu]"
onlyWarns: true
change:
  spec:
    predictor: {model: {resources: {requests: {nvidia.com/gpu: 1}}}}
---
rule: kubernetes-refuses
at: "spec.predictor.model.ports[0].containerPort"
change:
  spec:
    predictor: {model: {ports: [{containerPort: 70000}]}}
---
rule: kubernetes-refuses
at: "spec.predictor.model.ports[1].name"
onlyWarns: true
change:
  spec:
    predictor: {model: {ports: [{containerPort: 8080, name: http}, {containerPort: 9000}]}}
---
rule: kubernetes-refuses
at: "spec.predictor.model.imagePullPolicy"
change:
  spec:
    predictor: {model: {imagePullPolicy: always}}
---
rule: kubernetes-refuses
at: "spec.predictor.model.livenessProbe.httpGet.port"
change:
  spec:
    predictor: {model: {livenessProbe: {httpGet: {port: "8080"}}}}
---
rule: kubernetes-refuses
at: "spec.predictor.model.volumeMounts[0].name"
onlyWarns: true
change:
  spec:
    predictor: {model: {volumeMounts: [{name: cache, mountPath: /cache}]}}
---
rule: kubernetes-refuses
at: "spec.predictor.model.volumeMounts[0].name"
onlyWarns: true
change:
  spec:
    predictor: {volumes: [{name: own, emptyDir: {}}], model: {volumeMounts: [{name: own, mountPath: /mnt/models}]}}
---
rule: kubernetes-refuses
at: "spec.predictor.labels.team"
change:
  spec:
    predictor: {labels: {team: "a b"}}
---
rule: kubernetes-refuses
at: "spec.predictor.tolerations[0].value"
change:
  spec:
    predictor: {tolerations: [{key: a, operator: Exists, value: b}]}
---
rule: kubernetes-refuses
at: "spec.predictor.deploymentStrategy.rollingUpdate.maxSurge"
change:
  spec:
    predictor: {deploymentStrategy: {rollingUpdate: {maxSurge: "2"}}}
---
rule: kubernetes-refuses
at: "spec.predictor.autoScaling.metrics[0].resource.target.averageValue"
change:
  spec:
    predictor: {autoScaling: {metrics: [{type: Resource, resource: {name: memory, target: {type: Value, value: 1Gi}}}]}}
---
rule: kubernetes-refuses
at: "spec.predictor.autoScaling.behavior.scaleDown.stabilizationWindowSeconds"
onlyWarns: true
change:
  spec:
    predictor: {autoScaling: {behavior: {scaleDown: {stabilizationWindowSeconds: 7200}}}}
---
# A fault of the runtime is told at the nearest field that the user wrote.
rule: kubernetes-refuses
at: "spec.predictor.model"
onlyWarns: true
beside: "{apiVersion: serving.kserve.io/v1alpha1, kind: ServingRuntime, metadata: {name: own}, spec: {supportedModelFormats: [{name: sklearn}], containers: [{name: kserve-container, image: a/b, imagePullPolicy: always}]}}"
change:
  spec:
    predictor: {model: {runtime: own}}
---
# A missing runtime hides nothing else.
rule: kubernetes-refuses
at: "spec.predictor.model.imagePullPolicy"
change:
  spec:
    predictor: {model: {runtime: absent, imagePullPolicy: always}}
---
rule: kubernetes-refuses
at: "spec.predictor.storageUris"
onlyWarns: true
change:
  spec:
    predictor: {model: {storageUri: null}, storageUris: [{uri: "s3://a/b", mountPath: /mnt/my_models}]}
---
rule: pod-security
at: "spec.predictor.model.securityContext.seccompProfile"
beside: "{apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {pod-security.kubernetes.io/enforce: restricted}}}"
---
rule: pod-security
at: "spec.predictor.hostNetwork"
beside: "{apiVersion: v1, kind: Namespace, metadata: {name: team, labels: {pod-security.kubernetes.io/enforce: baseline}}}"
change:
  spec:
    predictor: {hostNetwork: true}
---
rule: route-refused
at: "metadata.annotations[kubernetes.io/ingress.class]"
change:
  metadata: {annotations: {kubernetes.io/ingress.class: nginx}}
---
rule: route-refused
at: "spec.predictor.timeout"
config: {ingress: {enableGatewayApi: true}}
change:
  spec:
    predictor: {timeout: 100000}
---
# The pod hook replaces this user beside a modelcar, but the Deployment is judged before that.
rule: kubernetes-refuses
at: "spec.predictor.model.securityContext.runAsUser"
change:
  spec:
    predictor:
      model: {storageUri: "oci://models/iris:1", securityContext: {runAsUser: 4294967296}}
---
rule: kubernetes-refuses
at: "spec.predictor.model.env[0].name"
kubernetes: 31
onlyWarns: true
change: {spec: {predictor: {model: {env: [{name: 1st, value: a}]}}}}
