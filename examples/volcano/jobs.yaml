# Three gangs. Each starts whole, or not at all.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: train, namespace: ml, creationTimestamp: "2026-01-01T09:00:00Z"}
spec:
  schedulerName: volcano
  tasks:
    - name: worker
      replicas: 3
      template:
        spec:
          tolerations: [{key: nvidia.com/gpu, operator: Exists}]
          containers:
            - {name: main, image: "trainer:1", resources: {requests: {cpu: 8, nvidia.com/gpu: 2}}}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: prepare, namespace: ml, creationTimestamp: "2026-01-01T09:01:00Z"}
spec:
  schedulerName: volcano
  tasks:
    - name: worker
      replicas: 2
      template:
        spec:
          containers:
            - {name: main, image: "trainer:1", resources: {requests: {cpu: 10}}}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: tune, namespace: ml, creationTimestamp: "2026-01-01T09:02:00Z"}
spec:
  schedulerName: volcano
  tasks:
    - name: worker
      replicas: 2
      template:
        spec:
          tolerations: [{key: nvidia.com/gpu, operator: Exists}]
          containers:
            - {name: main, image: "trainer:1", resources: {requests: {cpu: 4, nvidia.com/gpu: 2}}}
