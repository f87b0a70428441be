# Values for `usher install --values` or the chart: a private mirror, system nodes, and a domain.
image:
  repository: mirror.example.com/ml/usher
  tag: "0.2.0"
imagePullSecrets:
- name: mirror
registry: mirror.example.com/ml

replicas: 3
resources:
  limits:
    memory: 512Mi
priorityClassName: system-cluster-critical
nodeSelector:
  pool: system
tolerations:
- {key: dedicated, value: system, effect: NoSchedule}
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
    - topologyKey: kubernetes.io/hostname
      labelSelector:
        matchLabels: {app.kubernetes.io/name: usher}
podLabels:
  team: platform
podAnnotations:
  example.com/owner: platform
logLevel: warn
extraArgs: [--missing-knative=warn]

config:
  ingress:
    ingressClassName: nginx
    ingressDomain: models.example.com
    urlScheme: https
  storageInitializer:
    enableModelcar: false
