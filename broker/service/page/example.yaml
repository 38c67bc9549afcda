# The queue has quota for 8 GPUs, on two nodes
# of 4. "big" wants 6 in one pod, which no node
# can hold. Kueue sees only quota, and evicts
# "train" for nothing. berth looks at the nodes.
apiVersion: v1
kind: NodeList
items:
  - metadata: {name: gpu-1}
    status: &four-gpus
      allocatable: {nvidia.com/gpu: 4, pods: 110}
  - metadata: {name: gpu-2}
    status: *four-gpus
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: a100}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: research}
spec:
  namespaceSelector: {}
  preemption: {withinClusterQueue: LowerPriority}
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: a100
          resources:
            - name: nvidia.com/gpu
              nominalQuota: 8
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: main, namespace: ml}
spec: {clusterQueue: research}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: train, namespace: ml}
spec:
  queueName: main
  podSets:
    - name: main
      count: 1
      template:
        spec:
          containers:
            - name: main
              resources:
                requests: {nvidia.com/gpu: 4}
status:
  conditions:
    - {type: QuotaReserved, status: "True"}
  admission:
    clusterQueue: research
    podSetAssignments:
      - name: main
        flavors: {nvidia.com/gpu: a100}
        resourceUsage: {nvidia.com/gpu: 4}
---
apiVersion: v1
kind: Pod
metadata:
  name: train-0
  namespace: ml
  annotations: {kueue.x-k8s.io/workload: train}
spec:
  nodeName: gpu-1
  containers:
    - name: main
      resources:
        requests: {nvidia.com/gpu: 4}
status: {phase: Running}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: big, namespace: ml}
spec:
  queueName: main
  priority: 100
  podSets:
    - name: main
      count: 1
      template:
        spec:
          containers:
            - name: main
              resources:
                requests: {nvidia.com/gpu: 6}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {name: tune, namespace: ml}
spec:
  queueName: main
  podSets:
    - name: main
      count: 1
      template:
        spec:
          containers:
            - name: main
              resources:
                requests: {nvidia.com/gpu: 2}
