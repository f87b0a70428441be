case: a running service is ready, and says where it is
running: true
expect:
  Ready: "True"
  deploymentMode: Standard
  clusterServingRuntimeName: kserve-sklearnserver
  address/url: http://iris-predictor.team.svc.cluster.local
  components/predictor/url: http://iris-predictor-team.example.com
---
case: one that can no longer be rendered stays ready, and says why
running: true
edit: {spec: {predictor: {model: {runtime: absent}}}}
expect: {Ready: True RuntimeNotRecognized, modelStatus/transitionStatus: InvalidSpec}
---
case: one that never could is not ready
change: {spec: {predictor: {model: {runtime: absent}}}}
expect: {Ready: False RuntimeNotRecognized, url: null}
---
case: a pod's failure is the most useful reason
running: true
children: {Deployment/iris-predictor: {status: null}}
pods:
- metadata: {name: iris-0, labels: {app: isvc.iris-predictor}}
  status:
    initContainerStatuses:
    - {name: storage-initializer, state: {terminated: {reason: Error, exitCode: 1}}}
expect:
  Ready: False ModelLoadFailed
  PredictorReady: Unknown RollingOut
  modelStatus/states/targetModelState: FailedToLoad
---
case: a child that cannot be written comes before all else
running: true
failures: {HorizontalPodAutoscaler/iris-predictor: Forbidden}
expect: {Ready: False Forbidden, PredictorReady: "True", IngressReady: "True"}
---
case: a canary has its entry, and does not decide Ready
change: {spec: {canary: [{trafficPercent: 30, predictor: {name: next}}]}}
running: true
children: {Deployment/iris-next-predictor: {status: null}}
expect:
  Ready: True RollingOut
  CanaryPredictorReady: False CanariesNotReady
  canaryStatuses: [{name: next, ready: false, trafficPercent: 0}]
---
case: Knative mode sums up its components
config: {deploy: {defaultDeploymentMode: Knative}}
change: {spec: {explainer: {containers: [{name: kserve-container, image: why}]}}}
running: true
expect:
  RoutesReady: "True"
  LatestDeploymentReady: "True"
  ExplainerRoutesReady: "True"
  components/predictor/latestRolledoutRevision: iris-predictor-00001
---
case: a removed component leaves the status
change: {spec: {transformer: {containers: [{name: kserve-container, image: shape}]}}}
running: true
edit: {spec: {transformer: null}}
expect: {components/transformer: null, TransformerReady: null, Ready: "True"}
---
case: a headless address names the first port that is not for gRPC
config: {service: {serviceClusterIPNone: true}}
change: {spec: {predictor: {model: {ports: [{name: grpc, containerPort: 9000}, {name: http, containerPort: 8000}]}}}}
running: true
expect: {address/url: "http://iris-predictor.team.svc.cluster.local:8000"}
