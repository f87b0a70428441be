# Made by `usher generate deploy`. Change src/install/manifests, not this file.
---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
patches:
- patch: |-
    [
      {
        "op": "replace",
        "path": "/rules/29/apiGroups/0",
        "value": "serving.kserve.io"
      },
      {
        "op": "replace",
        "path": "/rules/29/resources/0",
        "value": "predictors"
      },
      {
        "op": "replace",
        "path": "/rules/29/verbs/0",
        "value": "list"
      },
      {
        "op": "replace",
        "path": "/rules/29/verbs/1",
        "value": "watch"
      },
      {
        "op": "remove",
        "path": "/rules/29/resourceNames"
      },
      {
        "op": "replace",
        "path": "/rules/30/apiGroups/0",
        "value": "serving.kserve.io"
      },
      {
        "op": "replace",
        "path": "/rules/30/resources/0",
        "value": "predictors/status"
      },
      {
        "op": "replace",
        "path": "/rules/30/verbs/0",
        "value": "update"
      },
      {
        "op": "remove",
        "path": "/rules/30/verbs/1"
      },
      {
        "op": "remove",
        "path": "/rules/30/resourceNames"
      },
      {
        "op": "add",
        "path": "/rules/31",
        "value": {
          "apiGroups": [
            ""
          ],
          "resources": [
            "endpoints"
          ],
          "verbs": [
            "list",
            "watch"
          ]
        }
      },
      {
        "op": "add",
        "path": "/rules/32",
        "value": {
          "apiGroups": [
            "monitoring.coreos.com"
          ],
          "resources": [
            "servicemonitors"
          ],
          "verbs": [
            "get",
            "list",
            "watch",
            "create",
            "update",
            "delete"
          ]
        }
      },
      {
        "op": "add",
        "path": "/rules/33",
        "value": {
          "apiGroups": [
            ""
          ],
          "resources": [
            "persistentvolumeclaims"
          ],
          "verbs": [
            "get"
          ]
        }
      },
      {
        "op": "add",
        "path": "/rules/34",
        "value": {
          "apiGroups": [
            ""
          ],
          "resources": [
            "secrets"
          ],
          "verbs": [
            "create"
          ]
        }
      },
      {
        "op": "add",
        "path": "/rules/35",
        "value": {
          "apiGroups": [
            ""
          ],
          "resourceNames": [
            "model-serving-etcd"
          ],
          "resources": [
            "secrets"
          ],
          "verbs": [
            "update",
            "delete"
          ]
        }
      },
      {
        "op": "add",
        "path": "/rules/36",
        "value": {
          "apiGroups": [
            ""
          ],
          "resourceNames": [
            "tc-config"
          ],
          "resources": [
            "configmaps"
          ],
          "verbs": [
            "delete"
          ]
        }
      },
      {
        "op": "add",
        "path": "/rules/37",
        "value": {
          "apiGroups": [
            "admissionregistration.k8s.io"
          ],
          "resourceNames": [
            "usher.kserve"
          ],
          "resources": [
            "mutatingwebhookconfigurations"
          ],
          "verbs": [
            "get",
            "update"
          ]
        }
      },
      {
        "op": "add",
        "path": "/rules/38",
        "value": {
          "apiGroups": [
            "admissionregistration.k8s.io"
          ],
          "resourceNames": [
            "usher.kserve"
          ],
          "resources": [
            "validatingwebhookconfigurations"
          ],
          "verbs": [
            "get",
            "update"
          ]
        }
      }
    ]
  target:
    kind: ClusterRole
    name: usher.kserve
- patch: |-
    [
      {
        "op": "add",
        "path": "/spec/template/spec/containers/0/args/2",
        "value": "--modelmesh"
      }
    ]
  target:
    kind: Deployment
    name: usher
- patch: |-
    [
      {
        "op": "replace",
        "path": "/webhooks/4/matchConditions/0/expression",
        "value": "request.operation != 'CREATE' || !has(object.metadata.labels) || !('kserve-usher/install' in object.metadata.labels) || !(request.name in ['kserve-autogluonserver', 'kserve-lgbserver', 'kserve-paddleserver', 'kserve-pmmlserver', 'kserve-sklearnserver', 'kserve-xgbserver', 'kserve-predictiveserver', 'kserve-huggingfaceserver', 'kserve-huggingfaceserver-multinode', 'kserve-mlserver', 'kserve-tensorflow-serving', 'kserve-torchserve', 'kserve-tritonserver', 'kserve-vllmserver', 'mlserver-1.x', 'ovms-1.x', 'torchserve-0.x', 'triton-2.x'])"
      },
      {
        "op": "add",
        "path": "/webhooks/5",
        "value": {
          "admissionReviewVersions": [
            "v1"
          ],
          "clientConfig": {
            "service": {
              "name": "usher",
              "namespace": "kserve",
              "path": "/validate-serving-modelmesh-io-v1alpha1-predictor"
            }
          },
          "failurePolicy": "Fail",
          "name": "predictors.validate.usher",
          "rules": [
            {
              "apiGroups": [
                "serving.kserve.io"
              ],
              "apiVersions": [
                "v1alpha1"
              ],
              "operations": [
                "CREATE",
                "UPDATE"
              ],
              "resources": [
                "predictors"
              ],
              "scope": "*"
            }
          ],
          "sideEffects": "None"
        }
      }
    ]
  target:
    kind: ValidatingWebhookConfiguration
    name: usher.kserve
resources:
- "../../base"
- added.yaml
