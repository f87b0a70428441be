case: a component gets an address, pods and a scaler
expect:
  children:
  - Service/iris-predictor
  - Deployment/iris-predictor
  - HorizontalPodAutoscaler/iris-predictor
---
case: in Knative mode it gets one Knative Service
config: {deploy: {defaultDeploymentMode: Knative}}
service: {spec: {transformer: {containers: [{name: kserve-container, image: shape}]}}}
expect: {children: [Knative Service/iris-predictor, Knative Service/iris-transformer]}
---
case: a Knative share goes against the revision that was rolled out
config: {deploy: {defaultDeploymentMode: Knative}}
running: true
edit: {spec: {predictor: {canaryTrafficPercent: 10}}}
expect:
  specs/Knative Service iris-predictor/traffic/0/percent: 10
  specs/Knative Service iris-predictor/traffic/1/revisionName: iris-predictor-00001
---
case: a canary takes its replicas from the stable predictor
service:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: none}}
  spec:
    predictor: {minReplicas: 10}
    canary: [{trafficPercent: 30, predictor: {name: next}}]
expect:
  specs/Deployment iris-predictor/replicas: 7
  specs/Deployment iris-next-predictor/replicas: 3
---
case: a canary that cannot be resolved is held, and is no obstacle
service: {spec: {canary: [{trafficPercent: 30, predictor: {name: next, model: {runtime: absent}}}]}}
expect: {obstacle: null, held/1: Deployment/iris-next-predictor}
---
case: a stopped component gets no children
config: {deploy: {defaultDeploymentMode: Knative}}
service:
  spec:
    transformer:
      annotations: {serving.kserve.io/stop: "true"}
      containers: [{name: kserve-container, image: shape}]
expect: {children: [Knative Service/iris-predictor]}
---
case: nothing is made that would act on a stranger
failures: {Deployment/iris-predictor: NameTaken}
expect: {children: [Deployment/iris-predictor], failure: False NameTaken}
---
case: a host that is no host name is an obstacle
config: {ingress: {domainTemplate: "{{ .Labels.team }}.example.com"}}
expect: {children: [], obstacle: InvalidHost}
