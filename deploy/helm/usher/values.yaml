# Made by `usher generate deploy`. Change src/install/manifests, not this file.
---
certManager: false
defaultMode: Standard
image: usher:0.1.0
kubeflow: false
modelMesh: false
monitoring: false
networkPolicy: false
