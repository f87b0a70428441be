# Made by `usher generate deploy`. Change src/install, not this file.
---
argocd.argoproj.io/sync-options: "Prune=false,Delete=false"
helm.sh/resource-policy: keep
kustomize.toolkit.fluxcd.io/prune: disabled
