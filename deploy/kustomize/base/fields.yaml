# Made by `usher generate deploy`. Change src/install, not this file.
---
images:
- kind: ClusterStorageContainer
  path: spec/container/image
