case: a version that is rolled out serves
running: true
expect: {Ready: "True", LatestDeploymentReady: "True", warnings: []}
---
case: a first version that is starting has not failed
running: true
children:
  Deployment/iris-predictor:
    status: {availableReplicas: 0, conditions: [{type: Available, status: "False", reason: Few}]}
expect: {Ready: False Few, LatestDeploymentReady: Unknown RollingOut}
---
case: an edit that the Deployment has not seen is under way, whatever its pods say
running: true
rolling: true
children: {Deployment/iris-predictor: {metadata: {generation: 3}, status: {observedGeneration: 2}}}
pods:
- status: {containerStatuses: [{name: kserve-container, state: {terminated: {exitCode: 1}}}]}
expect: {Ready: True RollingOut, LatestDeploymentReady: Unknown RollingOut, warnings: []}
---
case: a new pod that is starting is not up to date, and an earlier failure is forgotten
running: true
rolling: true
edit: {status: {modelStatus: {lastFailureInfo: {reason: ModelLoadFailed}}}}
pods:
- status: {containerStatuses: [{name: kserve-container, state: {running: {}}}]}
expect:
  LatestDeploymentReady: Unknown RollingOut
  modelStatus/transitionStatus: InProgress
  modelStatus/copies/totalCopies: 1
  modelStatus/lastFailureInfo: null
---
case: a kill for memory
running: true
rolling: true
pods:
- status:
    containerStatuses:
    - name: kserve-container
      state: {waiting: {reason: CrashLoopBackOff}}
      lastState: {terminated: {reason: OOMKilled, exitCode: 137}}
expect:
  Ready: True OOMKilled
  LatestDeploymentReady: False OOMKilled
  modelStatus/transitionStatus: BlockedByFailedLoad
  modelStatus/lastFailureInfo/reason: ModelLoadFailed
  modelStatus/lastFailureInfo/exitCode: 137
  warnings: [OOMKilled]
---
case: a download that is killed for memory
running: true
rolling: true
pods:
- status:
    initContainerStatuses:
    - {name: storage-initializer, state: {terminated: {reason: OOMKilled, exitCode: 137}}}
expect:
  Ready: True OOMKilled
  LatestDeploymentReady: False OOMKilled
  modelStatus/transitionStatus: BlockedByFailedLoad
  modelStatus/lastFailureInfo/reason: ModelLoadFailed
  warnings: [OOMKilled]
---
case: a server that ends with code 0
running: true
rolling: true
pods:
- status:
    containerStatuses:
    - name: kserve-container
      state: {terminated: {reason: Completed, exitCode: 0}}
expect:
  Ready: True ModelLoadFailed
  LatestDeploymentReady: False ModelLoadFailed
  modelStatus/transitionStatus: BlockedByFailedLoad
  modelStatus/lastFailureInfo/reason: ModelLoadFailed
  modelStatus/lastFailureInfo/message: >-
    The container kserve-container of the pod new exited with code 0, but must keep running:
    see its log
  warnings: [ModelLoadFailed]
---
case: a server that is on its next attempt
running: true
rolling: true
pods:
- status:
    containerStatuses:
    - name: kserve-container
      state: {running: {}}
      lastState: {terminated: {reason: Error, exitCode: 1, message: bad weights}}
expect:
  Ready: True ModelLoadFailed
  LatestDeploymentReady: False ModelLoadFailed
  modelStatus/transitionStatus: BlockedByFailedLoad
  modelStatus/lastFailureInfo/reason: ModelLoadFailed
  warnings: [ModelLoadFailed]
---
case: an image that cannot be pulled
running: true
rolling: true
pods:
- status:
    containerStatuses:
    - name: kserve-container
      state: {waiting: {reason: ImagePullBackOff, message: no such image}}
expect:
  Ready: True ImagePullBackOff
  LatestDeploymentReady: False ImagePullBackOff
  modelStatus/transitionStatus: BlockedByFailedLoad
  modelStatus/lastFailureInfo/reason: RuntimeUnhealthy
  modelStatus/lastFailureInfo/message: >-
    The container kserve-container of the pod new cannot start: no such image
  warnings: [ImagePullBackOff]
---
case: a pod that fits no node
running: true
rolling: true
pods:
- status:
    conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no GPU}]
expect:
  Ready: True Unschedulable
  LatestDeploymentReady: False Unschedulable
  modelStatus/transitionStatus: BlockedByFailedLoad
  modelStatus/lastFailureInfo/reason: RuntimeUnhealthy
  modelStatus/lastFailureInfo/message: >-
    The pod new has no node: no GPU
  warnings: [Unschedulable]
---
case: an eviction
running: true
rolling: true
pods:
- status:
    {phase: Failed, reason: Evicted, message: the disk is full}
expect:
  Ready: True Evicted
  LatestDeploymentReady: False Evicted
  modelStatus/transitionStatus: BlockedByFailedLoad
  modelStatus/lastFailureInfo/reason: RuntimeUnhealthy
  modelStatus/lastFailureInfo/message: >-
    The pod new was evicted: the disk is full
  warnings: [Evicted]
---
case: an eviction stands while its replacement starts
running: true
rolling: true
pods:
- metadata: {name: first, creationTimestamp: "2026-01-01T00:00:00Z"}
  status:
    phase: Failed
    reason: Evicted
    conditions: [{type: DisruptionTarget, status: "True", lastTransitionTime: "2026-01-01T01:00:00Z"}]
- metadata: {name: second, creationTimestamp: "2026-01-01T01:00:01Z"}
expect: {LatestDeploymentReady: False Evicted}
---
case: one of long ago says nothing of a pod that starts now
running: true
rolling: true
pods:
- metadata: {name: first, creationTimestamp: "2026-01-01T00:00:00Z"}
  status: {phase: Failed, reason: Evicted}
- metadata: {name: second, creationTimestamp: "2026-01-02T00:00:00Z"}
expect: {LatestDeploymentReady: Unknown RollingOut}
---
case: nor does an exit after which the pod was ready
running: true
rolling: true
pods:
- status:
    conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-01-02T00:00:00Z"}]
    containerStatuses:
    - name: kserve-container
      state: {running: {startedAt: "2026-01-01T00:00:00Z"}}
      lastState: {terminated: {reason: OOMKilled, exitCode: 137}}
expect: {LatestDeploymentReady: Unknown RollingOut}
---
case: a pod that waits for the room of one that is leaving has not failed
running: true
rolling: true
pods:
- status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}
- metadata: {name: leaving, deletionTimestamp: "2026-01-01T00:00:00Z"}
expect: {LatestDeploymentReady: Unknown RollingOut}
---
case: the newest pod need not be of the newest version
running: true
rolling: true
pods:
- metadata: {name: new, creationTimestamp: "2026-01-01T00:00:00Z"}
- metadata: {name: again, creationTimestamp: "2026-01-02T00:00:00Z", labels: {pod-template-hash: old}}
  status: {containerStatuses: [{name: kserve-container, state: {terminated: {exitCode: 1}}}]}
expect: {LatestDeploymentReady: Unknown RollingOut}
---
case: a failure that the status has already draws no event
running: true
rolling: true
edit: {status: {conditions: [{type: LatestDeploymentReady, status: "False", reason: ErrImagePull}]}}
pods:
- status: {containerStatuses: [{name: kserve-container, state: {waiting: {reason: ImagePullBackOff}}}]}
expect: {LatestDeploymentReady: False ImagePullBackOff, warnings: []}
---
case: a deadline that passes leaves the old version serving
running: true
children:
  Deployment/iris-predictor:
    status:
      replicas: 2
      conditions:
      - {type: Available, status: "True"}
      - {type: Progressing, status: "False", reason: ProgressDeadlineExceeded, message: late}
expect:
  Ready: True ProgressDeadlineExceeded
  IngressReady: "True"
  LatestDeploymentReady: False ProgressDeadlineExceeded
  warnings: [ProgressDeadlineExceeded]
---
case: so does a pod that is refused
running: true
children:
  Deployment/iris-predictor:
    status:
      updatedReplicas: 0
      conditions:
      - {type: Available, status: "True"}
      - {type: ReplicaFailure, status: "True", reason: FailedCreate}
expect: {Ready: True FailedCreate, LatestDeploymentReady: False FailedCreate}
---
case: a further pod that fails after the roll-out is told, but the generation serves
running: true
children:
  Deployment/iris-predictor:
    spec: {replicas: 2}
    status: {conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}
pods:
- metadata: {name: more, labels: {app: isvc.iris-predictor}}
  status: {conditions: [{type: PodScheduled, status: "False"}]}
expect:
  LatestDeploymentReady: "True"
  modelStatus/transitionStatus: BlockedByFailedLoad
  warnings: [RuntimeUnhealthy]
---
case: a canary is part of its generation
change: {spec: {canary: [{trafficPercent: 30, predictor: {name: next}}]}}
running: true
children: {Deployment/iris-next-predictor: {status: null}}
pods:
- metadata: {name: next, labels: {app: isvc.iris-next-predictor}}
  status: {containerStatuses: [{name: kserve-container, state: {terminated: {exitCode: 1}}}]}
expect: {Ready: True ModelLoadFailed, LatestDeploymentReady: False ModelLoadFailed}
---
case: an edit that cannot be rendered does not serve
change: {metadata: {generation: 1}}
running: true
edit: {metadata: {generation: 2}, spec: {predictor: {model: {runtime: absent}}}}
expect: {Ready: True RuntimeNotRecognized, LatestDeploymentReady: False RuntimeNotRecognized}
---
case: a generation that served goes on to, though it could not be rendered again
running: true
edit: {spec: {predictor: {model: {runtime: absent}}}}
expect: {LatestDeploymentReady: "True"}
---
case: an edit that is held back does not serve
change: {metadata: {generation: 1}}
running: true
edit: {metadata: {generation: 2, annotations: {serving.kserve.io/disable-auto-update: "true"}}}
expect: {LatestDeploymentReady: False AutoUpdateDisabled}
---
case: an idle service is up to date, though it was never seen loaded
config: {deploy: {defaultDeploymentMode: Knative}}
change: {spec: {predictor: {minReplicas: 0}}}
running: true
edit: {status: {modelStatus: null}}
expect: {modelStatus/transitionStatus: UpToDate}
---
case: so is a Deployment at zero
running: true
children: {Deployment/iris-predictor: {spec: {replicas: 0}, status: {availableReplicas: 0}}}
expect: {LatestDeploymentReady: "True", modelStatus/transitionStatus: UpToDate}
---
case: Knative's success is not taken for that of a generation that it has not seen
config: {deploy: {defaultDeploymentMode: Knative}}
change: {spec: {predictor: {minReplicas: 0}}}
running: true
children: {Knative Service/iris-predictor: {metadata: {generation: 2}, status: {observedGeneration: 1}}}
expect:
  Ready: True RollingOut
  LatestDeploymentReady: Unknown RollingOut
  modelStatus/transitionStatus: InProgress
---
case: nor is its failure
config: {deploy: {defaultDeploymentMode: Knative}}
running: true
children:
  Knative Service/iris-predictor:
    metadata: {generation: 2}
    status: {observedGeneration: 1, conditions: [{type: Ready, status: "False", reason: Old}]}
expect: {Ready: Unknown RollingOut, modelStatus/transitionStatus: InProgress}
---
case: a revision's pod says more than Knative does
config: {deploy: {defaultDeploymentMode: Knative}}
running: true
children: {Knative Service/iris-predictor: {status: {conditions: [{type: Ready, status: Unknown}]}}}
pods:
- metadata: {name: new, labels: {serving.knative.dev/revision: iris-predictor-00001}}
  status: {containerStatuses: [{name: kserve-container, state: {terminated: {reason: OOMKilled}}}]}
expect: {LatestDeploymentReady: False OOMKilled}
---
case: a Gateway's answers to an earlier route hold only for what serves already
config: {ingress: {enableGatewayApi: true}}
running: true
children:
  HTTPRoute/iris:
    metadata: {generation: 2}
    status:
      parents:
      - parentRef: {name: kserve-ingress-gateway, namespace: kserve}
        conditions:
        - {type: Accepted, status: "True", observedGeneration: 1}
        - {type: ResolvedRefs, status: "False", observedGeneration: 1}
expect: {IngressReady: "True", LatestDeploymentReady: Unknown RollingOut}
---
case: KEDA's fault is told
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
  spec:
    predictor:
      maxReplicas: 2
      autoScaling: {metrics: [{type: Resource, resource: {name: cpu, target: {averageUtilization: 50}}}]}
running: true
children: {ScaledObject/iris-predictor: {status: {conditions: [{type: Ready, status: "False"}]}}}
expect: {Ready: True ScalerFailing, LatestDeploymentReady: "True"}
---
case: and with no pod, nothing would serve
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
  spec:
    predictor:
      maxReplicas: 2
      autoScaling: {metrics: [{type: Resource, resource: {name: cpu, target: {averageUtilization: 50}}}]}
running: true
children:
  ScaledObject/iris-predictor: {status: {conditions: [{type: Ready, status: "False"}]}}
  Deployment/iris-predictor: {spec: {replicas: 0}}
expect: {LatestDeploymentReady: False ScalerFailing}
---
case: but not one of an earlier generation
change:
  metadata: {annotations: {serving.kserve.io/autoscalerClass: keda}}
  spec:
    predictor:
      maxReplicas: 2
      autoScaling: {metrics: [{type: Resource, resource: {name: cpu, target: {averageUtilization: 50}}}]}
running: true
children:
  ScaledObject/iris-predictor:
    metadata: {generation: 2}
    status: {conditions: [{type: Ready, status: "False", observedGeneration: 1}]}
expect: {Ready: "True"}
---
case: a split by replicas reports the share that the pods make
change:
  metadata: {annotations: {kserve-usher/canary-split: replicas}}
  spec:
    predictor: {minReplicas: 4}
    canary: [{trafficPercent: 10, predictor: {name: next}}]
running: true
expect: {canaryStatuses/0/trafficPercent: 25}
---
case: an HTTPRoute gives the share that was asked for
config: {ingress: {enableGatewayApi: true}}
change: {spec: {canary: [{trafficPercent: 10, predictor: {name: next}}]}}
running: true
expect: {canaryStatuses/0/trafficPercent: 10}
---
case: an Ingress gives none
change: {spec: {canary: [{trafficPercent: 10, predictor: {name: next}}]}}
running: true
expect: {canaryStatuses: [{name: next, ready: true, trafficPercent: 0}]}
---
case: a budget that may not be written is told, and makes nothing unready
change: {metadata: {annotations: {kserve-usher/max-unavailable: "1"}}}
running: true
failures: {PodDisruptionBudget/iris-predictor: Forbidden}
expect:
  Ready: True Forbidden
  DisruptionBudgetReady: False Forbidden
  LatestDeploymentReady: "True"
  warnings: [Forbidden]
---
case: a download's last words are repeated without the credentials in them
running: true
rolling: true
pods:
- status:
    initContainerStatuses:
    - name: storage-initializer
      state: {terminated: {exitCode: 1, message: "cannot get https://robot:pw@store/m?sig=pw"}}
expect:
  modelStatus/lastFailureInfo/message: "The container storage-initializer of the pod new exited with code 1: cannot get https://***@store/m?***"
