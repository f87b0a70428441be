# `usher install --values FILE --set KEY=VALUE` takes these too. An unknown key is an error.

# usher's own image: a whole reference, or its parts.
#   image: registry.example.com/usher:0.2.0
#   image: {repository: registry.example.com/usher, tag: "0.2.0", digest: "sha256:..."}
# The repository is `usher` under `registry` unless given, and the tag is this chart's version.
image:

# For usher's own pods, as [{name: SECRET}]. A model's pods use those of their account.
imagePullSecrets: []

# A mirror for every stock image: the runtimes, the storage initializer, the agent and the router.
# It takes the place of an image's own registry, so with mirror.example.com/ml,
# docker.io/seldonio/mlserver becomes mirror.example.com/ml/seldonio/mlserver.
registry: ""

# Keys of inferenceservice-config, by section. docs/config.md lists them. Other keys keep their
# defaults, and whatever you edit in the cluster.
#   config:
#     ingress: {ingressClassName: nginx, ingressDomain: models.example.com}
# A new install publishes no service until one of those two, or enableGatewayApi, is given. With only
# a domain it uses the cluster's default IngressClass, if it can see the cluster.
config: {}

# The mode of services that name none: Standard, Knative or ModelMesh. Unless given, a new install
# has Standard, and `usher install` chooses Knative where that is installed.
defaultMode:

# Serve only these namespaces, with Roles and ServingRuntimes. To change between this and the whole
# cluster, uninstall first.
watchNamespaces: []

# Also update the stock runtimes that are in use, which restarts their models.
updateRuntimes: false

# Every replica admits, and one reconciles. With one, a restart refuses writes for a moment.
replicas: 2

resources:
  requests:
    cpu: 50m
    memory: 64Mi
  limits:
    memory: 300Mi

# As in a pod. The replicas prefer different nodes whatever these say.
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}

# For an API server that cannot reach pods, as on EKS with another CNI. The three ports below must
# then be free on the nodes, and an upgrade replaces one pod at a time.
hostNetwork: false

# The API server must reach this port. On private GKE, open it, or choose 10250 without hostNetwork.
webhookPort: 9443
metricsPort: 8080
probePort: 8081

# debug, info, warn or error.
logLevel: info

# Further flags of `usher serve`, such as --missing-knative=warn.
extraArgs: []

# Have cert-manager issue the certificate. Otherwise usher makes and renews its own.
certManager: false

# Add the three roles that Kubeflow aggregates.
kubeflow: false

# Also run ModelMesh, with its Predictor CRD and its stock runtimes.
modelMesh: false

# Add a ServiceMonitor, alert rules and a Grafana dashboard. It needs the Prometheus operator.
monitoring: false

# Add a NetworkPolicy that admits traffic only to usher's three ports.
networkPolicy: false

# Leave user ids out of the stock runtimes and modelcars, as OpenShift demands. Unless given, it is
# true where security.openshift.io is served.
openShift:
