apiVersion: v2
name: usher
description: "A drop-in replacement for KServe's controller manager: admission webhooks and reconcilers"
type: application
version: "0.2.0"
appVersion: "0.2.0"
kubeVersion: ">=1.30.0-0"
keywords: [kserve, inference, model-serving]
annotations:
  artifacthub.io/license: Apache-2.0
