# What an upgrade does, by the installer and by the chart alike. All cases share one cluster. The
# first install takes its images from one registry and the upgrade from another, so every stock
# runtime differs. `service` is a merge patch on a service with a sklearn model.
runtimes:
  - case: one that nobody uses is updated
    name: kserve-pmmlserver
    expect: updated
  - case: one that a status names is left
    name: kserve-sklearnserver
    service: {status: {clusterServingRuntimeName: kserve-sklearnserver}}
    expect: left
  - case: one that also takes a running model's format, and is not chosen, is updated
    name: kserve-mlserver
    expect: updated
  - case: one that was edited is left
    name: kserve-huggingfaceserver
    edit: {spec: {disabled: true}}
    expect: left
  - case: one that a canary names is left
    name: kserve-lgbserver
    service:
      spec:
        canary:
          - {trafficPercent: 10, predictor: {name: next, model: {modelFormat: {name: lightgbm}, runtime: kserve-lgbserver}}}
    expect: left
  - case: one that is chosen for a canary is left
    name: kserve-paddleserver
    service: {spec: {canary: [{trafficPercent: 10, predictor: {name: next, model: {modelFormat: {name: paddle}}}}]}}
    expect: left
  - case: a missing one that a running model would move to is not made
    name: kserve-xgbserver
    missing: true
    beside:
      apiVersion: serving.kserve.io/v1alpha1
      kind: ClusterServingRuntime
      metadata: {name: own}
      spec: {supportedModelFormats: [{name: xgboost, autoSelect: true}], containers: [{name: kserve-container, image: own}]}
    service:
      spec: {predictor: {model: {modelFormat: {name: xgboost}}}}
      status: {clusterServingRuntimeName: own}
    expect: left
  - case: a missing one that a model waits for is made
    name: kserve-torchserve
    missing: true
    service: {spec: {predictor: {model: {modelFormat: {name: pytorch}}}}}
    expect: updated
config:
  - case: an edit by hand stays
    key: ingress.urlScheme
    edit: https
    expect: https
  - case: a value replaces an edit
    key: ingress.ingressDomain
    edit: by-hand.test
    second: given.test
    expect: given.test
  - case: a value that changes is set
    key: agent.cpuLimit
    first: 300m
    second: 400m
    expect: 400m
  - case: a value that is given again comes back over an edit
    key: agent.memoryLimit
    first: 2Gi
    edit: 3Gi
    second: 2Gi
    expect: 2Gi
  - case: a value that is no longer given gets its default back
    key: storageInitializer.memoryLimit
    first: 5Gi
    expect: 1Gi
