# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations:
- fields.yaml
patches:
- patch: |-
    [
      {
        "op": "remove",
        "path": "/rules/3"
      }
    ]
  target:
    kind: Role
    name: usher
- patch: |-
    [
      {
        "op": "remove",
        "path": "/rules/31"
      },
      {
        "op": "remove",
        "path": "/rules/31"
      }
    ]
  target:
    kind: ClusterRole
    name: usher.kserve
- patch: |-
    {
      "$patch": "delete",
      "apiVersion": "v1",
      "kind": "Secret",
      "metadata": {
        "name": "usher-certificates"
      }
    }
  target:
    kind: Secret
    name: usher-certificates
- patch: |-
    [
      {
        "op": "replace",
        "path": "/spec/template/spec/containers/0/args/1",
        "value": "--cert-dir=/certs"
      },
      {
        "op": "add",
        "path": "/spec/template/spec/containers/0/volumeMounts",
        "value": [
          {
            "mountPath": "/certs",
            "name": "certs",
            "readOnly": true
          }
        ]
      },
      {
        "op": "add",
        "path": "/spec/template/spec/volumes",
        "value": [
          {
            "name": "certs",
            "secret": {
              "secretName": "usher-issued-certificate"
            }
          }
        ]
      }
    ]
  target:
    kind: Deployment
    name: usher
- patch: |-
    [
      {
        "op": "add",
        "path": "/metadata/annotations/cert-manager.io~1inject-ca-from",
        "value": "$(USHER_NAMESPACE_FOR_CERT_MANAGER)/usher"
      }
    ]
  target:
    kind: MutatingWebhookConfiguration
    name: inferenceservice.usher.kserve
- patch: |-
    [
      {
        "op": "add",
        "path": "/metadata/annotations/cert-manager.io~1inject-ca-from",
        "value": "$(USHER_NAMESPACE_FOR_CERT_MANAGER)/usher"
      }
    ]
  target:
    kind: ValidatingWebhookConfiguration
    name: usher.kserve
resources:
- added.yaml
vars:
- name: USHER_NAMESPACE_FOR_CERT_MANAGER
  fieldref:
    fieldPath: metadata.namespace
  objref:
    apiVersion: v1
    kind: Service
    name: usher
