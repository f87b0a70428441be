# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations:
- fields.yaml
resources:
- added.yaml
vars:
- name: USHER_NAMESPACE_FOR_MONITORING
  fieldref:
    fieldPath: metadata.namespace
  objref:
    apiVersion: v1
    kind: Service
    name: usher
