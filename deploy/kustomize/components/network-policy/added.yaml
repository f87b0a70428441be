# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
spec:
  ingress:
  - ports:
    - port: 9443
      protocol: TCP
    - port: 8080
      protocol: TCP
    - port: 8081
      protocol: TCP
  podSelector:
    matchLabels:
      app.kubernetes.io/name: usher
  policyTypes:
  - Ingress
