# Two GPU nodes that keep other pods off, and one without GPUs.
apiVersion: v1
kind: NodeList
items:
  - metadata: {name: gpu-1}
    spec: &tainted
      taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    status: &four-gpus
      allocatable: {cpu: 32, memory: 256Gi, nvidia.com/gpu: 4, pods: 110}
  - metadata: {name: gpu-2}
    spec: *tainted
    status: *four-gpus
  - metadata: {name: cpu-1}
    status:
      allocatable: {cpu: 16, memory: 64Gi, pods: 110}
