# In the cluster "east", research runs on 12 GPUs: its own 8, and 4 that it has borrowed.
# The queues are in ../story/queues.yaml.
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: train, namespace: research, uid: train-1}
spec:
  queueName: main
  podSets:
    - name: main
      count: 12
      template:
        spec:
          containers: [{name: main, resources: {requests: {nvidia.com/gpu: 1}}}]
status:
  conditions:
    - {type: QuotaReserved, status: "True", lastTransitionTime: "2026-01-01T09:00:00Z"}
  admission:
    clusterQueue: research
    podSetAssignments:
      - name: main
        count: 12
        flavors: {nvidia.com/gpu: a100}
        resourceUsage: {nvidia.com/gpu: 12}
