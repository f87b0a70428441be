# Made by `usher generate deploy`. Change src/install, not this file.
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
  name: usher-ca
  labels:
    kserve-usher/install: kserve
  namespace: kserve
spec:
  commonName: "usher CA"
  duration: "175200h"
  isCA: true
  issuerRef:
    kind: Issuer
    name: usher
  privateKey:
    rotationPolicy: Never
  secretName: usher-ca
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: usher-ca
  labels:
    kserve-usher/install: kserve
  namespace: kserve
spec:
  ca:
    secretName: usher-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: usher
  labels:
    kserve-usher/install: kserve
  namespace: kserve
spec:
  commonName: usher
  dnsNames:
  - "usher.$(USHER_NAMESPACE_FOR_CERT_MANAGER).svc"
  issuerRef:
    kind: Issuer
    name: usher-ca
  secretName: usher-issued-certificate
