# Made by `usher generate deploy`. Change src/install, not this file.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: usher-disruption-budgets
rules:
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: usher-disruption-budgets
roleRef:
  kind: ClusterRole
  name: usher-disruption-budgets
  apiGroup: rbac.authorization.k8s.io
subjects:
- kind: ServiceAccount
  name: kserve-controller-manager
  namespace: kserve
