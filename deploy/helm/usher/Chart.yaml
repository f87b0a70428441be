# Made by `usher generate deploy`. Change src/install/manifests, not this file.
---
apiVersion: v2
name: usher
appVersion: "0.1.0"
description: "A drop-in replacement for KServe's controller manager: admission webhooks and reconcilers"
version: "0.1.0"
