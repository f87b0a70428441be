case: a component with no Deployment yet is waited for
expect: {predictor: Unknown NotCreated}
---
case: each component has a verdict of its own
change: {spec: {transformer: {containers: [{name: kserve-container, image: shape}]}}}
running: true
children:
  Deployment/iris-transformer: {status: {conditions: [{type: Available, status: "False", reason: Few}]}}
expect: {predictor: "True", transformer: False Few}
---
case: pods that nothing scales still serve
running: true
failures: {HorizontalPodAutoscaler/iris-predictor: Forbidden}
expect: {predictor: "True"}
---
case: pods with no address do not
running: true
failures: {Service/iris-predictor: Forbidden}
expect: {predictor: False Forbidden}
---
case: Knative's own reason is passed on
config: {deploy: {defaultDeploymentMode: Knative}}
running: true
children:
  Knative Service/iris-predictor:
    status: {conditions: [{type: Ready, status: "False", reason: RevisionMissing}]}
expect: {predictor: False RevisionMissing}
---
case: a canary with no pod leaves the predictor ready
change: {spec: {canary: [{trafficPercent: 30, predictor: {name: next}}]}}
running: true
children: {Deployment/iris-next-predictor: {status: null}}
expect: {predictor: "True", next: False CanariesNotReady}
