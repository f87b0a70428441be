# Made by `usher generate deploy`. Change src/install, not this file.
---
logLevel: info
metricsPort: 8080
probePort: 8081
replicas: 2
resources:
  limits:
    memory: "300Mi"
  requests:
    cpu: "50m"
    memory: "64Mi"
webhookPort: 9443
