# For docs/shadow.md: an account that can list what berth reads, and change nothing.
apiVersion: v1
kind: ServiceAccount
metadata: {name: berth-shadow, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-shadow}
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, pods, resourcequotas, limitranges]
    verbs: [list]
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list]}
  - apiGroups:
      - kueue.x-k8s.io
      - scheduling.volcano.sh
      - scheduling.run.ai
      - scheduling.godel.kubewharf.io
      - quota.codeflare.dev
      - workload.codeflare.dev
    resources: ["*"]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-shadow}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-shadow}
subjects:
  - {kind: ServiceAccount, name: berth-shadow, namespace: kube-system}
