# What Knative would refuse or drop.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: iris, namespace: team, annotations: {serving.kserve.io/deploymentMode: Knative}}
spec:
  predictor:
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
---
rule: knative-refuses
at: "spec.predictor.model.ports[0].name"
change:
  spec:
    predictor: {model: {ports: [{name: grpc, containerPort: 8081}]}}
---
# Another default would let it run.
rule: knative-refuses
at: "spec.predictor.model.ports[0].name"
onlyWarns: true
config: {deploy: {defaultDeploymentMode: Knative}}
change:
  metadata: {annotations: null}
  spec:
    predictor: {model: {ports: [{name: grpc, containerPort: 8081}]}}
---
rule: knative-refuses
at: "spec.predictor.model.ports"
onlyWarns: true
change:
  spec:
    predictor: {containers: [{name: shipper, image: a/b}]}
---
rule: knative-refuses
at: "spec.predictor.model.env[0].name"
change:
  spec:
    predictor: {model: {env: [{name: PORT, value: "1"}]}}
---
rule: knative-refuses
at: "spec.predictor.model.readinessProbe.failureThreshold"
onlyWarns: true
change:
  spec:
    predictor: {model: {readinessProbe: {failureThreshold: 20}}}
---
rule: knative-refuses
at: "spec.predictor.volumes[0].nfs"
onlyWarns: true
change:
  spec:
    predictor: {volumes: [{name: a, nfs: {server: a, path: /a}}]}
---
rule: knative-refuses
at: "spec.predictor.scaleTarget"
change:
  spec:
    predictor: {scaleTarget: 0}
---
rule: knative-refuses
at: "metadata.annotations[autoscaling.knative.dev/window]"
change:
  metadata: {annotations: {autoscaling.knative.dev/window: "60"}}
---
rule: knative-setting
at: "spec.predictor.nodeSelector"
change:
  spec:
    predictor: {nodeSelector: {pool: models}}
---
rule: knative-setting
at: "spec.predictor.storageUris"
change:
  spec:
    predictor: {model: {storageUri: null}, storageUris: [{uri: "s3://a/b"}]}
---
rule: knative-setting
at: "spec.predictor.timeout"
beside: "{apiVersion: v1, kind: ConfigMap, metadata: {name: config-defaults, namespace: knative-serving}, data: {max-revision-timeout-seconds: '120'}}"
change:
  spec:
    predictor: {timeout: 200}
---
rule: knative-setting
at: "spec.predictor.canaryTrafficPercent"
change:
  metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
  spec:
    predictor: {canaryTrafficPercent: 20}
---
rule: knative-drops
at: "spec.predictor.model.lifecycle"
change:
  spec:
    predictor: {model: {lifecycle: {preStop: {exec: {command: [sleep, "9"]}}}}}
---
rule: no-effect
at: "metadata.annotations[autoscaling.knative.dev/min-scale]"
change:
  metadata: {annotations: {autoscaling.knative.dev/min-scale: "0"}}
