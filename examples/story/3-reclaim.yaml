# The sweep runs on borrowed GPUs, and now serving needs 4 of its own.
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: train, namespace: research, uid: train-1, creationTimestamp: "2026-01-01T09:00:00Z"}
spec:
  queueName: main
  podSets:
    - name: main
      count: 3
      template:
        spec:
          containers: [{name: main, resources: {requests: {nvidia.com/gpu: 2}}}]
status:
  conditions: [{type: QuotaReserved, status: "True", lastTransitionTime: "2026-01-01T09:02:00Z"}]
  admission:
    clusterQueue: research
    podSetAssignments:
      - {name: main, flavors: {nvidia.com/gpu: a100}, resourceUsage: {nvidia.com/gpu: 6}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: api, namespace: serving, uid: api-1, creationTimestamp: "2026-01-01T09:01:00Z"}
spec:
  queueName: main
  podSets:
    - name: main
      count: 1
      template:
        spec:
          containers: [{name: main, resources: {requests: {nvidia.com/gpu: 2}}}]
status:
  conditions: [{type: QuotaReserved, status: "True", lastTransitionTime: "2026-01-01T09:02:00Z"}]
  admission:
    clusterQueue: serving
    podSetAssignments:
      - {name: main, flavors: {nvidia.com/gpu: a100}, resourceUsage: {nvidia.com/gpu: 2}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: sweep, namespace: research, uid: sweep-1, creationTimestamp: "2026-01-01T09:10:00Z"}
spec:
  queueName: main
  podSets:
    - name: main
      count: 3
      template:
        spec:
          containers: [{name: main, resources: {requests: {nvidia.com/gpu: 2}}}]
status:
  conditions: [{type: QuotaReserved, status: "True", lastTransitionTime: "2026-01-01T09:11:00Z"}]
  admission:
    clusterQueue: research
    podSetAssignments:
      - {name: main, flavors: {nvidia.com/gpu: a100}, resourceUsage: {nvidia.com/gpu: 6}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: launch, namespace: serving, uid: launch-1, creationTimestamp: "2026-01-01T09:20:00Z"}
spec:
  queueName: main
  podSets:
    - name: main
      count: 2
      template:
        spec:
          containers: [{name: main, resources: {requests: {nvidia.com/gpu: 2}}}]
