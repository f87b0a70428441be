# Sound objects that set all that they can. A test changes each value in turn.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: standard}
spec:
  predictor:
    name: blue
    labels: {team: a}
    annotations: {note: a}
    minReplicas: 3
    maxReplicas: 6
    timeout: 30
    storageContainerName: default
    batcher: {maxBatchSize: 4, maxLatency: 50}
    logger:
      mode: all
      url: http://sink
      metadataAnnotations: [note]
      metadataHeaders: [x-team]
      batchInterval: 5s
      batchSize: 2
      marshallerUrl: http://marshaller
      storage: {key: a, path: /logs, parameters: {format: json}}
    deploymentStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}
    autoScaling:
      behavior:
        scaleUp: {selectPolicy: Min, policies: [{type: Pods, value: 2, periodSeconds: 30}]}
        scaleDown: {stabilizationWindowSeconds: 900}
      metrics:
        - {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: "2"}}}
        - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}}
    terminationGracePeriodSeconds: 60
    model:
      modelFormat: {name: sklearn, version: "1"}
      protocolVersion: v1
      runtime: kserve-sklearnserver
      runtimeVersion: "1.5"
      storageUri: s3://models/iris
      confidential: {enabled: true, resourceId: "kbs:///a/b/c"}
      workingDir: /srv
  canary:
    - trafficPercent: 10
      predictor: {name: green, minReplicas: 1, model: {modelFormat: {name: sklearn}, storageUri: s3://models/next}}
  explainer:
    containerConcurrency: 2
    scaleMetric: memory
    scaleTarget: 60
    maxReplicas: 2
    timeout: 90
    art: {type: SquareAttack, runtimeVersion: "1", storageUri: s3://models/why, config: {depth: "2"}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: keda, annotations: {serving.kserve.io/autoscalerClass: keda}}
spec:
  predictor:
    minReplicas: 0
    maxReplicas: 4
    storageUris: [{uri: s3://models/a, mountPath: /mnt/models/a}]
    autoScaling:
      behavior: {scaleDown: {policies: [{type: Percent, value: 10, periodSeconds: 60}]}}
      metrics:
        - type: External
          external:
            authenticationRef: {authModes: bearer, authenticationRef: {name: token}}
            metric: {backend: prometheus, namespace: team, query: waiting, serverAddress: "http://p"}
            target: {type: Value, value: "3"}
        - type: PodMetric
          podmetric:
            metric: {backend: opentelemetry, metricNames: [a], operationOverTime: avg, query: a, serverAddress: "s:1"}
            target: {type: Value, value: "2"}
    model: {modelFormat: {name: sklearn}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: nodes, annotations: {serving.kserve.io/autoscalerClass: none}}
spec:
  predictor:
    model: {modelFormat: {name: huggingface}, storageUri: "pvc://claim/big"}
    workerSpec: {pipelineParallelSize: 2, tensorParallelSize: 1, nodeSelector: {pool: gpus}}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata: {name: knative, annotations: {serving.kserve.io/deploymentMode: Knative}}
spec:
  predictor:
    minReplicas: 0
    maxReplicas: 4
    scaleMetric: rps
    scaleTarget: 5
    containerConcurrency: 4
    timeout: 30
    serviceAccountName: models
    model: {modelFormat: {name: sklearn}, storageUri: s3://models/iris}
  transformer:
    containerConcurrency: 2
    containers: [{image: example.com/transformer}]
---
apiVersion: serving.kserve.io/v1alpha1
kind: InferenceGraph
metadata: {name: graph}
spec:
  minReplicas: 2
  maxReplicas: 4
  scaleMetric: memory
  scaleTarget: 60
  nodeName: one
  nodeSelector: {pool: routers}
  serviceAccountName: router
  resources: {limits: {cpu: "1", memory: "1000"}}
  routerTimeouts: {serverIdle: 1, serverRead: 2, serverWrite: 3, serviceClient: 4}
  nodes:
    root:
      routerType: Sequence
      steps:
        - {name: a, serviceUrl: "http://a", data: $request, condition: a, dependency: Soft, mapPredictionsToInstances: true}
