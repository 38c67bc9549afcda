- {apiVersion: kueue.x-k8s.io/v1beta1, kind: ResourceFlavor, metadata: {name: f}}
- {apiVersion: kueue.x-k8s.io/v1alpha1, kind: Cohort, metadata: {name: c}, spec: {parent: top}}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: ClusterQueue
  metadata: {name: q}
  spec:
    cohort: c
    namespaceSelector: {matchExpressions: [{key: a, operator: NotIn, values: [b]}]}
    resourceGroups:
    - {coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, nominalQuota: 9}]}]}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: default}, spec: {clusterQueue: q}}
- {apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, max: {cpu: 4}}]}}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: r}, overhead: {podFixed: {cpu: 1}}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: p}, value: 3, globalDefault: true}
- apiVersion: batch/v1
  kind: Job
  metadata: {generateName: j-, annotations: {kueue.x-k8s.io/job-min-parallelism: "1"}}
  spec:
    parallelism: 3
    template: &pod
      spec: {runtimeClassName: r, containers: [{name: c, resources: {requests: {cpu: 1}}}]}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {replicas: 2, template: *pod}}
- <<: *pod
  apiVersion: v1
  kind: Pod
  metadata:
    name: p
    labels: {kueue.x-k8s.io/pod-group-name: g}
    annotations: {kueue.x-k8s.io/pod-group-total-count: "1"}
- apiVersion: workload.codeflare.dev/v1beta2
  kind: AppWrapper
  metadata: {name: a}
  spec: {components: [{podSets: [{path: "template.x[0]"}], template: {x: [*pod]}}]}
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata: {generateName: w-, ownerReferences: [{kind: Job, name: j, uid: u}]}
  spec: {queueName: default, priorityClassRef: {name: p}, podSets: [{template: *pod}]}
