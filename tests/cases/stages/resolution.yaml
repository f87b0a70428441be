case: a model names the runtime that was chosen for it
expect: {runtime: ClusterWide("kserve-sklearnserver"), pods: 1, configMaps: []}
---
case: a custom container has none
change: {spec: {predictor: {model: null, containers: [{name: kserve-container, image: own}]}}}
expect: {runtime: None, pods: 1}
---
case: a service that cannot be resolved keeps the runtime that it had
change: {spec: {predictor: {model: {runtime: absent}}}}
expect: {runtime: AsBefore, pods: 0, obstacle: RuntimeNotRecognized}
---
case: a service with no model of its own gets a list of models
change: {spec: {predictor: {model: {storageUri: null}}}}
expect: {configMaps: [modelconfig-iris-0]}
---
case: a missing CA bundle holds back every pod
config: {storageInitializer: {caBundleConfigMapName: absent}}
expect: {pods: 0, obstacle: InvalidConfig}
---
case: disable-auto-update freezes a service that is ready
change: {metadata: {annotations: {serving.kserve.io/disable-auto-update: "true"}}}
running: true
expect: {frozen: true, pods: 0, runtime: AsBefore, obstacle: null}
---
case: and not one that has never run
change: {metadata: {annotations: {serving.kserve.io/disable-auto-update: "true"}}}
expect: {frozen: false, pods: 1}
