# Made by `usher generate deploy`. Change src/install/manifests, not this file.
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
spec:
  dnsNames:
  - usher.kserve.svc
  issuerRef:
    kind: Issuer
    name: usher
  secretName: usher-issued-certificate
