# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
components:
- "../../components/openshift"
resources:
- "../../base"
