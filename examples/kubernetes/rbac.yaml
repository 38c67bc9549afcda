# All that loop.py may do.
apiVersion: v1
kind: ServiceAccount
metadata: {name: berth-executor, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: berth-executor}
rules:
  - {apiGroups: [""], resources: [namespaces, nodes], verbs: [list]}
  - {apiGroups: [""], resources: [pods], verbs: [list, get]}
  - {apiGroups: [""], resources: [pods/binding, pods/eviction], verbs: [create]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list]}
  - {apiGroups: [scheduling.volcano.sh], resources: [queues, podgroups], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: berth-executor}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-executor}
subjects:
  - {kind: ServiceAccount, name: berth-executor, namespace: kube-system}
