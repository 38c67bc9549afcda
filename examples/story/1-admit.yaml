# Each team submits a workload that is within its own quota.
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
