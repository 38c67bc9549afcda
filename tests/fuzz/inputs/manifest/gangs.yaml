apiVersion: v1
kind: Node
metadata: {name: n, labels: {zone: a}}
status:
  allocatable: {cpu: 4, memory: 8Gi, pods: 10}
  images: [{names: ["trainer:latest"], sizeBytes: 900000000}]
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata:
  name: q
  annotations: {volcano.sh/hierarchy: root/a, volcano.sh/hierarchy-weights: 1/2}
spec: {parent: root, capability: {cpu: 3}, guarantee: {resource: {cpu: 1}}}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: j, uid: u}
spec:
  queue: q
  tasks:
  - replicas: 2
    template:
      metadata:
        annotations:
          volcano.sh/resource-strategy-scoring-type: MostAllocated
          volcano.sh/resource-strategy-weight: '{"cpu": 2}'
      spec:
        containers: [{image: trainer, ports: [{hostPort: 80}], resources: {limits: {cpu: 1}}}]
        topologySpreadConstraints:
        - {topologyKey: zone, maxSkew: 1, labelSelector: {}, matchLabelKeys: [volcano.sh/job-name]}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: j-u}
spec: {queue: q, minMember: 2, minTaskMember: {default0: 1}, minResources: {cpu: 2}}
---
apiVersion: v1
kind: Pod
metadata:
  name: p
  ownerReferences: [{kind: ReplicaSet, name: web-5d8f, uid: r, controller: true}]
spec: {schedulerName: volcano, nodeName: n, containers: [{name: c}]}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {name: g-0, annotations: {godel.bytedance.com/pod-group-name: g}}
spec: {schedulerName: godel-scheduler}
---
apiVersion: scheduling.godel.kubewharf.io/v1alpha1
kind: PodGroup
metadata: {name: g}
spec: {minMember: 1}
