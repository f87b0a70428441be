# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- patch: |-
    [
      {
        "op": "add",
        "path": "/rules/-",
        "value": {
          "apiGroups": [
            "serving.kserve.io"
          ],
          "resources": [
            "predictors"
          ],
          "verbs": [
            "list",
            "watch"
          ]
        }
      },
      {
        "op": "add",
        "path": "/rules/-",
        "value": {
          "apiGroups": [
            "serving.kserve.io"
          ],
          "resources": [
            "predictors/status"
          ],
          "verbs": [
            "update"
          ]
        }
      },
      {
        "op": "add",
        "path": "/rules/-",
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
        "path": "/rules/-",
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
        "path": "/rules/-",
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
        "path": "/rules/-",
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
        "path": "/rules/-",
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
        "path": "/rules/-",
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
      }
    ]
  target:
    kind: ClusterRole
    name: usher.kserve
- patch: |-
    [
      {
        "op": "add",
        "path": "/spec/template/spec/containers/0/args/-",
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
        "value": "(request.operation == 'UPDATE' && object.spec != oldObject.spec) || !has(object.metadata.labels) || !('kserve-usher/install' in object.metadata.labels) || !(request.name in ['kserve-autogluonserver', 'kserve-lgbserver', 'kserve-paddleserver', 'kserve-pmmlserver', 'kserve-sklearnserver', 'kserve-xgbserver', 'kserve-predictiveserver', 'kserve-huggingfaceserver', 'kserve-huggingfaceserver-multinode', 'kserve-mlserver', 'kserve-tensorflow-serving', 'kserve-torchserve', 'kserve-tritonserver', 'kserve-vllmserver', 'mlserver-1.x', 'ovms-1.x', 'torchserve-0.x', 'triton-2.x'])"
      },
      {
        "op": "add",
        "path": "/webhooks/-",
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
- added.yaml
