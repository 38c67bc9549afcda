apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: top}
spec:
  resources: {cpu: {limit: -1}, memory: {quota: 1.5e3, limit: -1}, gpu: {quota: 2, limit: -1}}
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: default-queue, annotations: {berth/past-usage-gpu: "0.5"}}
spec:
  parentQueue: top
  reclaimMinRuntime: 1h30m
  resources: {cpu: {limit: -1}, memory: {limit: -1}, gpu: {limit: 4, overQuotaWeight: 1}}
---
apiVersion: v1
kind: Node
metadata: {name: n, labels: {nvidia.com/gpu.memory: "16384"}}
status:
  allocatable: {cpu: 8, pods: 20, nvidia.com/gpu: 4}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: scheduling.run.ai/v2alpha2
kind: PodGroup
metadata: {name: g, annotations: {kai.scheduler/last-start-timestamp: "2026-01-01T00:00:00Z"}}
spec:
  queue: default-queue
  priorityClassName: build
  preemptibility: preemptible
  subGroups: [{name: a, minMember: 1}]
---
apiVersion: v1
kind: Pod
metadata:
  name: sharing
  labels: {runai-gpu-group/0: "0", runai-gpu-group/1: "1"}
  annotations: {pod-group-name: g, gpu-fraction: "0.5", gpu-fraction-num-devices: "2"}
spec: {schedulerName: kai-scheduler, nodeName: n, containers: [{name: c}]}
---
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: elastic, labels: {priorityClassName: train}}
spec:
  elasticPolicy: {minReplicas: 1}
  pytorchReplicaSpecs:
    Worker:
      replicas: 2
      template:
        metadata: {annotations: {gpu-memory: "2000"}}
        spec: {schedulerName: kai-scheduler, containers: [{name: c}]}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: ray}
spec:
  headGroupSpec:
    template: &pods
      spec: {schedulerName: kai-scheduler, containers: [{name: c}]}
  workerGroupSpecs: [{groupName: w, replicas: 2, minReplicas: 1, template: *pods}]
