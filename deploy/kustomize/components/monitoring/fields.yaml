# Made by `usher generate deploy`. Change src/install, not this file.
---
varReference:
- kind: Certificate
  path: spec/dnsNames
- kind: ConfigMap
  path: data
- kind: PrometheusRule
  path: spec/groups/rules/expr
