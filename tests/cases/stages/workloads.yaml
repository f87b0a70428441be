case: a component gets an address, pods and a scaler
expect:
  children:
  - Service/iris-predictor
  - Deployment/iris-predictor
  - HorizontalPodAutoscaler/iris-predictor
---
case: in Knative mode it gets one Knative Service
config: {deploy: {defaultDeploymentMode: Knative}}
change: {spec: {transformer: {containers: [{name: kserve-container, image: shape}]}}}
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
case: a canary that takes traffic takes its replicas from the stable predictor
config: {ingress: {enableGatewayApi: true}}
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: none}}
  spec:
    predictor: {minReplicas: 10}
    canary: [{trafficPercent: 30, predictor: {name: next}}]
running: true
expect:
  specs/Deployment iris-predictor/replicas: 7
  specs/Deployment iris-next-predictor/replicas: 3
---
case: but only as many as it has
config: {ingress: {enableGatewayApi: true}}
change: {spec: {predictor: {minReplicas: 10}, canary: [{trafficPercent: 30, predictor: {name: next}}]}}
running: true
children: {Deployment/iris-next-predictor: {status: {availableReplicas: 1}}}
expect: {specs/HorizontalPodAutoscaler iris-predictor/minReplicas: 9}
---
case: one that no route leads to takes none
change: {spec: {predictor: {minReplicas: 10}, canary: [{trafficPercent: 30, predictor: {name: next}}]}}
running: true
expect: {specs/HorizontalPodAutoscaler iris-predictor/minReplicas: 10}
---
case: a split by replicas widens the stable Service alone
change:
  metadata: {annotations: {kserve-usher/canary-split: replicas}}
  spec: {predictor: {minReplicas: 4}, canary: [{trafficPercent: 25, predictor: {name: next}}]}
running: true
expect:
  specs/Service iris-predictor/selector: {serving.kserve.io/inferenceservice: iris, component: predictor}
  specs/Service iris-next-predictor/selector: {app: isvc.iris-next-predictor}
  specs/HorizontalPodAutoscaler iris-predictor/minReplicas: 3
---
case: but not to a canary that is to get nothing
change:
  metadata: {annotations: {kserve-usher/canary-split: replicas}}
  spec: {canary: [{trafficPercent: 0, predictor: {name: next}}]}
expect: {specs/Service iris-predictor/selector: {app: isvc.iris-predictor}}
---
case: a component's own deadline and budget win, and a canary follows its predictor
change:
  metadata:
    annotations: {kserve-usher/progress-deadline-seconds: "1800", kserve-usher/max-unavailable: 25%}
  spec:
    predictor:
      annotations: {kserve-usher/progress-deadline-seconds: "60", kserve-usher/max-unavailable: "1"}
    transformer: {containers: [{name: kserve-container, image: shape}]}
    canary: [{trafficPercent: 0, predictor: {name: next}}]
expect:
  specs/Deployment iris-predictor/progressDeadlineSeconds: 60
  specs/Deployment iris-next-predictor/progressDeadlineSeconds: 60
  specs/Deployment iris-transformer/progressDeadlineSeconds: 1800
  specs/Deployment iris-predictor/template/metadata/annotations/kserve-usher~1max-unavailable: null
  specs/PodDisruptionBudget iris-predictor/maxUnavailable: 1
  specs/PodDisruptionBudget iris-next-predictor: null
  specs/PodDisruptionBudget iris-transformer/maxUnavailable: 25%
  specs/PodDisruptionBudget iris-transformer/selector/matchLabels/component: transformer
---
case: a CRD that keeps a component's podDisruptionBudget has it read
change: {spec: {predictor: {podDisruptionBudget: {minAvailable: 2}}}}
expect:
  specs/PodDisruptionBudget iris-predictor/minAvailable: 2
  specs/Deployment iris-predictor/template/spec/podDisruptionBudget: null
---
case: a stored option that cannot be used is an obstacle
change: {metadata: {annotations: {kserve-usher/max-unavailable: "0"}}}
expect: {children: [], obstacle: InvalidAnnotation}
---
case: a canary that cannot be resolved is held, and is no obstacle
change: {spec: {canary: [{trafficPercent: 30, predictor: {name: next, model: {runtime: absent}}}]}}
expect: {obstacle: null, held/1: Deployment/iris-next-predictor}
---
case: a stopped component gets no children
config: {deploy: {defaultDeploymentMode: Knative}}
change:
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
---
case: a new transformer beside a predictor named -default has today's name, and calls the old one
running: true
renamed: {iris-predictor: iris-predictor-default}
edit: {spec: {transformer: {containers: [{name: kserve-container, image: shape}]}}}
expect:
  specs/Deployment iris-predictor-default/selector/matchLabels/app: isvc.iris-predictor-default
  specs/Deployment iris-transformer/template/spec/containers/0/args/3: iris-predictor-default.team
---
case: an annotation's metrics come after those that a field asks for
change:
  metadata:
    annotations:
      kserve-usher/hpa-metrics: '[{"type": "Resource", "resource": {"name": "memory", "target": {"type": "AverageValue", "averageValue": "1024Mi"}}}]'
  spec: {predictor: {scaleTarget: 50}}
expect:
  specs/HorizontalPodAutoscaler iris-predictor/metrics/0/resource/target/averageUtilization: 50
  specs/HorizontalPodAutoscaler iris-predictor/metrics/1/resource/target/averageValue: 1Gi
---
case: an HPA gets the config's windows that are not its own defaults
config: {autoscaler: {scaleUpStabilizationWindowSeconds: "0", scaleDownStabilizationWindowSeconds: "900"}}
expect:
  specs/HorizontalPodAutoscaler iris-predictor/behavior: {scaleDown: {stabilizationWindowSeconds: 900}}
