# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- added.yaml
