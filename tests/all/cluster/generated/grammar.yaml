# What the generator makes objects from.
#
#   $name            the entry of that name
#   key?             a key that is seldom there; with ?? it is there half the time
#   {one: [...]}     one of these, or now and then one of those under `wrong`
#   {some: x}        a list of one to three
#   {all: [...]}     several maps as one
service:
  apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {labels?: $labels, annotations: {all: [$annotations]}}
  spec:
    predictor: $predictor
    transformer?: $custom
    explainer?: {one: [$custom, {art: {type: SquareAttack}}]}
    canary?: [{trafficPercent: {one: [0, 30]}, predictor: {name: next, labels?: $labels, model??: {all: [$model, $container]}}}]
graph:
  apiVersion: serving.kserve.io/v1alpha1
  kind: InferenceGraph
  metadata: {labels?: $labels, annotations: {all: [$annotations]}}
  spec:
    nodes: {root: {routerType: Sequence, steps: [{serviceUrl: "http://first"}]}}
    affinity?: $affinity
    nodeSelector??: $labels
    tolerations??: {some: $toleration}
    nodeName?: $subdomain
    serviceAccountName?: $subdomain
    resources??: $resources
    minReplicas??: {one: [1, 2], wrong: [-1, 0, 9]}
    maxReplicas??: {one: [3, 5], wrong: [-1, 1]}
    scaleMetric?: {one: [cpu, rps], wrong: [memory]}
    scaleTarget??: $target
    timeout?: $timeout
predictor:
  one:
    - {all: [$component, $pod, {model: {all: [$model, $container, {storageUri: $uri}]}, containers?: [$sidecar]}]}
    - {all: [$component, $pod, {model: {all: [$model, $container]}, storageUris??: {some: $storageUri}}]}
    - {all: [$component, $pod, {containers: [{all: [$container, {name: kserve-container, image: $image}]}]}]}
    - {all: [$component, $pod, {containers: [{all: [$container, {name: kserve-container, image: $image}]}, $sidecar]}]}
custom: {all: [$component, $pod, {containers: [{all: [$container, {image: $image}]}]}]}
sidecar: {all: [$container, {name: {one: [shipper, transformer-container], wrong: [Shipper, "x ", agent, queue-proxy, storage-initializer]}, image: $image}]}
model: {modelFormat: {name: {one: [sklearn, xgboost, tensorflow, huggingface, onnx, pytorch]}}, runtimeVersion?: {one: ["1.2"], wrong: ["a b"]}}
uri: {one: ["s3://b/m", "gs://b/m", "pvc://claim/m", "oci://reg.example/m:1", "hf://a/b"], wrong: ["pvc:///m", "pvc://claim/../m", "pvc://claim//m", "oci://", "oci+native://reg.example/m:1"]}
storageUri:
  uri: {one: ["s3://b/a", "pvc://claim", "oci://reg.example/m:1"], wrong: ["pvc://"]}
  mountPath: {one: [/mnt/models/a, /mnt/models/b/c, /mnt/other/d], wrong: [/mnt/my_models, /mnt/v1.2, /mnt/A, /cache]}

component:
  labels?: $labels
  annotations?: {one: [{team.example/note: "any text"}], wrong: [{"a b": c}, {a/b/c: d}, {container.apparmor.security.beta.kubernetes.io/absent: runtime/default}, {controller.kubernetes.io/pod-deletion-cost: low}]}
  minReplicas?: {one: [1, 2], wrong: [0, -1]}
  maxReplicas??: {one: [2, 5]}
  scaleTarget?: $target
  scaleMetric?: {one: [cpu, memory, rps]}
  containerConcurrency?: {one: [0, 4], wrong: [1001]}
  canaryTrafficPercent?: {one: [0, 20], wrong: [101, -1]}
  timeout?: $timeout
  logger?: {mode: all}
  batcher?: {maxBatchSize: 4}
  deploymentStrategy?:
    type??: {one: [RollingUpdate], wrong: [Recreate, Rolling]}
    rollingUpdate??: {maxSurge??: $share, maxUnavailable??: $share}
  autoScaling?:
    metrics??: {some: $metric}
    behavior??: {scaleUp??: $scalingRules, scaleDown??: $scalingRules}
share: {one: [0, 1, "25%", "0%"], wrong: ["2", -1, "-5%", "120%", "1.5%", half]}
target: {one: [1, 50, 100], wrong: [0, -5, 400]}
timeout: {one: [0, 30, 600], wrong: [-1, 601, 100000]}
metric:
  one:
    - {type: Resource, resource: {name: {one: [cpu, memory]}, target: {type: Utilization, averageUtilization: $target}}}
    - {type: Resource, resource: {name: {one: [cpu, memory]}, target: {type??: AverageValue, averageValue: {one: [500m, 1Gi], wrong: ["0", "-1"]}}}}
    - {type: External, external: {metric: {backend: prometheus, query: q, serverAddress: "http://p"}, target: {type: Value, value: "3"}}}
  wrong:
    - {type: Resource, resource: {name: memory, target: {type: {one: [Value, Utilization]}, value: 1Gi}}}
    - {type: Resource}
scalingRules:
  stabilizationWindowSeconds??: {one: [0, 900], wrong: [-1, 3601]}
  selectPolicy?: {one: [Max, Disabled], wrong: [Most]}
  policies??: {some: {type: {one: [Pods, Percent], wrong: [Nodes]}, value: {one: [1, 50], wrong: [0]}, periodSeconds: {one: [15], wrong: [0, 1801]}}}
annotations:
  serving.kserve.io/autoscalerClass?: {one: [hpa, keda, none, external]}
  serving.kserve.io/targetUtilizationPercentage?: {one: ["30"], wrong: ["0", high]}
  serving.kserve.io/storage-initializer-uid?: {one: ["1000"], wrong: ["-1", "99999999999"]}
  serving.kserve.io/gke-accelerator?: {one: [nvidia-l4], wrong: [nvidia l4]}
  kubernetes.io/ingress.class?: {one: [istio], wrong: [nginx]}
knativeAnnotations:
  autoscaling.knative.dev/class?: {one: [kpa.autoscaling.knative.dev, hpa.autoscaling.knative.dev, own.example], wrong: [x.autoscaling.knative.dev]}
  autoscaling.knative.dev/metric?: {one: [rps], wrong: [cpu, ""]}
  autoscaling.knative.dev/target?: {one: ["5", "0.5"], wrong: ["0", many]}
  autoscaling.knative.dev/window?: {one: [60s, 1h], wrong: ["60", 2s, 2h, 6500ms]}
  autoscaling.knative.dev/maxScale?: {one: ["0", "5"], wrong: ["1", "-1", x]}
  autoscaling.knative.dev/initial-scale?: {one: ["1"], wrong: ["0", "-1"]}
  autoscaling.knative.dev/activation-scale?: {one: ["2"], wrong: ["1", "9"]}
  autoscaling.knative.dev/scale-down-delay?: {one: [15m, "0"], wrong: [2h, "5", -1s]}
  autoscaling.knative.dev/scale-to-zero-pod-retention-period?: {one: [1m5s], wrong: [2h]}
  autoscaling.knative.dev/target-burst-capacity?: {one: ["-1", "0"], wrong: ["-2"]}
  autoscaling.knative.dev/targetUtilizationPercentage?: {one: ["70"], wrong: ["0", "101"]}
  autoscaling.knative.dev/panic-window-percentage?: {one: ["10.0"], wrong: ["0"]}
  autoscaling.knative.dev/panic-threshold-percentage?: {one: ["200"], wrong: ["100"]}
  autoscaling.knative.dev/metric-aggregation-algorithm?: {one: [linear], wrong: [cubic]}
  serving.knative.dev/progress-deadline?: {one: [20m], wrong: ["1200", -1s]}
  serving.knative.dev/rollout-duration?: {one: [380s], wrong: ["380", 1.5s]}
  queue.sidecar.serving.knative.dev/cpu-resource-request?: {one: [100m], wrong: [lots]}
  networking.knative.dev/visibility?: {one: [null], wrong: [cluster-local]}
labels: {one: [{team: a}, {example.com/tier: ""}], wrong: [{team: "a b"}, {"a b": c}, {team: "-a"}]}

pod:
  volumes??: {one: [[{all: [{name: cache}, $volume]}]], wrong: [[{name: Cache, emptyDir: {}}], [{name: cache, emptyDir: {}}, {name: cache, emptyDir: {}}], [{name: cache}]]}
  initContainers?: [{all: [$container, {name: {one: [warm], wrong: [kserve-container, ""]}, image: $image, restartPolicy?: {one: [Always], wrong: [Never]}}]}]
  affinity?: $affinity
  nodeSelector?: $labels
  tolerations?: {some: $toleration}
  securityContext??: $podSecurity
  all:
    - one:
        - {}
        - {}
        - {serviceAccountName: $subdomain, automountServiceAccountToken??: {one: [false, true]}}
        - {priorityClassName??: usual, runtimeClassName??: usual, schedulerName??: own}
        - {dnsPolicy: {one: [Default], wrong: [None, Own]}, dnsConfig??: {nameservers: {some: $address}, searches??: [{one: [a.example], wrong: ["a b"]}]}}
        - {hostAliases: [{ip: $address, hostnames: [$subdomain]}]}
        - {hostname??: {one: [a], wrong: [a.b]}, subdomain??: {one: [a], wrong: [A]}, nodeName??: $subdomain}
        - {hostNetwork??: true, hostPID??: true, hostIPC?: true, shareProcessNamespace??: {one: [true, false]}}
        - {terminationGracePeriodSeconds: {one: [5, 60]}, restartPolicy??: {one: [Always], wrong: [Never]}}
        - {topologySpreadConstraints: {some: $spread}}
        - {schedulingGates??: [{name: {one: [a.example/b], wrong: ["a b"]}}], readinessGates??: [{conditionType: {one: [a.example/b], wrong: ["a b"]}}]}
        - {imagePullSecrets: {some: {name: {one: [a, b, c, d]}}}, enableServiceLinks: false}
      wrong: [{activeDeadlineSeconds: 60}, {priority: 5}, {overhead: {cpu: 1}}, {preemptionPolicy: Never}, {os: {name: plan9}}, {serviceAccount: A_B}]
volume:
  one:
    - emptyDir: {medium??: {one: [Memory], wrong: [HugePages]}, sizeLimit??: {one: [1Gi], wrong: ["-1"]}}
    - configMap: {name: {one: [a], wrong: [""]}, defaultMode?: $fileMode, items?: [$item]}
    - secret: {secretName: {one: [a], wrong: [""]}, defaultMode?: $fileMode, items?: [$item]}
    - persistentVolumeClaim: {claimName: {one: [a], wrong: [""]}, readOnly??: true}
    - hostPath: {path: {one: [/data], wrong: [/a/../b, ""]}, type??: {one: [Directory], wrong: [Folder]}}
    - nfs: {server: a, path: {one: [/a], wrong: [a]}}
    - csi: {driver: {one: [a.example], wrong: ["a b"]}}
    - downwardAPI: {items: [{path: a, fieldRef: {fieldPath: {one: [metadata.labels], wrong: [spec.nodeName]}}}]}
    - projected: {sources: [{one: [{serviceAccountToken: {path: token, expirationSeconds??: {one: [3600], wrong: [60]}}}, {secret: {name: {one: [a], wrong: [""]}}}]}]}
    - ephemeral: {volumeClaimTemplate: {spec: {accessModes: [{one: [ReadWriteOnce], wrong: [Once]}], resources: {one: [{requests: {storage: 1Gi}}], wrong: [{}]}}}}
  wrong: [{emptyDir: {}, configMap: {name: a}}]
item: {key: a, path: {one: [a/b], wrong: [/a, ../a, ..a]}, mode?: $fileMode}
fileMode: {one: [420], wrong: [777, -1]}
address: {one: [10.0.0.1, "::1"], wrong: [host]}
subdomain: {one: [a, a.b], wrong: [A_B, a-]}
toleration:
  one:
    - {key: {one: [gpu], wrong: ["a b", ""]}, operator??: {one: [Equal], wrong: [Exists, Is]}, value: {one: [a], wrong: ["a b"]}, effect??: $effect}
    - {key??: gpu, operator: Exists, effect??: $effect, tolerationSeconds?: 30}
effect: {one: [NoSchedule, NoExecute], wrong: [Never]}
spread:
  maxSkew: {one: [1], wrong: [0]}
  topologyKey: {one: [zone, host, rack], wrong: [""]}
  whenUnsatisfiable: {one: [DoNotSchedule, ScheduleAnyway], wrong: [Never]}
  minDomains?: {one: [2], wrong: [0]}
  labelSelector??: $selector
affinity:
  nodeAffinity??:
    requiredDuringSchedulingIgnoredDuringExecution??: {nodeSelectorTerms: {one: [[$nodeTerm]], wrong: [[]]}}
    preferredDuringSchedulingIgnoredDuringExecution??: [{weight: $weight, preference: $nodeTerm}]
  podAntiAffinity??:
    requiredDuringSchedulingIgnoredDuringExecution??: [$podTerm]
    preferredDuringSchedulingIgnoredDuringExecution??: [{weight: $weight, podAffinityTerm: $podTerm}]
weight: {one: [1, 100], wrong: [0, 101]}
nodeTerm: {matchExpressions: [{one: [$requirement, {key: cores, operator: Gt, values: {one: [["4"]], wrong: [["4", "8"]]}}]}]}
podTerm: {topologyKey: {one: [zone], wrong: ["", "a b"]}, labelSelector??: $selector}
selector: {matchLabels??: $labels, matchExpressions??: [$requirement]}
requirement:
  one:
    - {key: {one: [zone], wrong: ["a b"]}, operator: {one: [In, NotIn], wrong: [Is, Exists, Gt]}, values: {one: [[a]], wrong: [[], ["a b"]]}}
    - {key: zone, operator: {one: [Exists], wrong: [In]}}
podSecurity:
  runAsNonRoot: true
  seccompProfile: $profile
  runAsUser?: $user
  fsGroup?: $user
  supplementalGroups?: [$user]
  fsGroupChangePolicy?: {one: [OnRootMismatch], wrong: [Never]}
  sysctls?: [{name: {one: [net.ipv4.tcp_syncookies, kernel.msgmax], wrong: ["A B"]}, value: "1"}]
profile: {one: [{type: RuntimeDefault}], wrong: [{type: Unconfined}, {type: Localhost}, {type: Own}, {type: RuntimeDefault, localhostProfile: a}]}
user: {one: [1000], wrong: [0, -1, 4294967296]}

container:
  imagePullPolicy?: {one: [Always], wrong: [always]}
  terminationMessagePolicy?: {one: [FallbackToLogsOnError], wrong: [Logs]}
  ports??: {one: [[$port], [$port], [{containerPort: 8080, name: {one: [http], wrong: [null, grpc]}}, {containerPort: {one: [9000], wrong: [80, 8080]}, name: grpc}]]}
  env??: {one: [[$variable], [$variable], {some: $variable}]}
  envFrom?: [{one: [{secretRef: {name: $subdomain}}, {configMapRef: {name: a}, prefix: {one: [A_], wrong: ["A="]}}], wrong: [{prefix: A_}]}]
  resources??: $resources
  volumeMounts??: {one: [[$mount]], wrong: [[$mount, $mount]]}
  readinessProbe?: $probe
  livenessProbe?: $probe
  startupProbe?: $probe
  lifecycle?: {preStop: {one: [{exec: {command: [a]}}, {sleep: {seconds: {one: [5], wrong: [600, -1]}}}], wrong: [{}]}}
  securityContext??:
    allowPrivilegeEscalation: {one: [false], wrong: [true, null]}
    capabilities: {drop: {one: [[ALL]], wrong: [[all]]}, add?: [{one: [NET_BIND_SERVICE], wrong: [CHOWN, SYS_ADMIN, CAP_SYS_ADMIN]}]}
    runAsNonRoot??: {one: [true], wrong: [false]}
    runAsUser?: $user
    privileged?: {one: [false], wrong: [true]}
    seccompProfile??: $profile
    seLinuxOptions?: {one: [{level: s0}], wrong: [{user: root}]}
    procMount?: {one: [Default], wrong: [Unmasked]}
image: {one: ["reg.example/own:1", "a/b", "reg.example:5000/own"], wrong: ["", "reg.example/a", "Reg/A:1", " a", "a:b:c", "a@sha256:1"]}
port:
  containerPort: {one: [8080, 8085], wrong: [0, 70000, 9090, 8012, 9081]}
  name??: {one: [h2c, http1], wrong: [grpc, a-name-that-is-too-long, "8080", a_b]}
  protocol?: {one: [TCP], wrong: [UDP, HTTP]}
  hostPort?: {one: [8080], wrong: [70000]}
variable:
  one:
    - {name: {one: [A, b.c, 1st], wrong: ["A=B", "", PORT, K_SERVICE]}, value: a}
    - {name: B, valueFrom: {secretKeyRef: {name: $subdomain, key: {one: [a], wrong: ["a b", ""]}}}}
    - {name: C, valueFrom: {fieldRef: {fieldPath: {one: [metadata.name, "metadata.labels['a']"], wrong: [spec.hostname, metadata.labels]}}}}
    - {name: D, valueFrom: {resourceFieldRef: {resource: {one: [limits.cpu], wrong: [cpu]}, divisor?: {one: [1m], wrong: [3m, 1Mi]}}}}
  wrong: [{name: E, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: F, valueFrom: {}}]
resources:
  one:
    - {requests: {cpu: {one: [100m, 2], wrong: ["-1"]}, memory??: 1Gi}}
    - {limits: {cpu: 1, memory: 4Gi, nvidia.com/gpu??: {one: [1], wrong: [500m]}}}
    - {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: {one: [1], wrong: [2, null]}}}
    - {limits: {memory: 1Gi, hugepages-2Mi: {one: [4Mi], wrong: [3Mi]}}}
  wrong: [{limits: {gpu: 1}}, {limits: {storage: 1Gi}}, {limits: {Vendor.com/gpu: 1}}, {claims: [{name: absent}]}]
mount:
  name: {one: [cache], wrong: [absent, kserve-provision-location]}
  mountPath: {one: [/cache, /tmp], wrong: [/mnt/models, /mnt, cache, /, /dev/, ""]}
  readOnly??: true
  subPath?: {one: [a/b], wrong: [/a, ../a]}
  mountPropagation?: {one: [None], wrong: [Bidirectional, Both]}
probe:
  all:
    - one:
        - httpGet: {path: /, port: $probePort, scheme?: {one: [HTTPS], wrong: [http]}, host?: a, httpHeaders?: [{name: {one: [A-B], wrong: ["a b"]}, value: a}]}
        - tcpSocket: {port: $probePort}
        - exec: {command: {one: [[a]], wrong: [[]]}}
        - grpc: {port: {one: [8081], wrong: [0]}}
      wrong: [{}, {exec: {command: [a]}, tcpSocket: {port: 8080}}]
  periodSeconds??: {one: [5], wrong: [-1]}
  failureThreshold?: {one: [20], wrong: [-1]}
  successThreshold?: {one: [1], wrong: [2]}
  terminationGracePeriodSeconds?: {one: [5], wrong: [0]}
probePort: {one: [8080], wrong: ["8080", http, 70000, null, "a_b"]}
