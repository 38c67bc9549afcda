# The cluster of step.jq as a List, in the kinds of its `system`. Each queue has a namespace.

def gpus($count): {"nvidia.com/gpu": $count};

def metadata($name): {
  name: $name,
  namespace: .queue,
  uid: "\($name).\(.attempt)",
  creationTimestamp: (.created | todate)
};

def containers: [{
  name: "main",
  resources: {
    requests: (
      {cpu: (.gpus * 8), memory: "\(.gpus * 64)Gi"} + if .gpus >= 1 then gpus(.gpus) else {} end
    )
  }
}];

def nodes:
  .nodes as $nodes
  | range(1; $nodes.count + 1)
  | {
      apiVersion: "v1",
      kind: "Node",
      metadata: {
        name: "\($nodes.name)-\(100 + . | tostring[1:])",
        labels: {"nvidia.com/gpu.memory": "81920"}
      },
      spec: {unschedulable: (. == $nodes.cordoned)},
      status: {allocatable: ({cpu: 128, memory: "1Ti", pods: 110} + gpus($nodes.gpus))}
    };

def pods($scheduler; $group_annotation):
  range(.pods) as $at
  | .seats[$at] as $seat
  | {
      apiVersion: "v1",
      kind: "Pod",
      metadata: (
        metadata("\(.name)-\($at)") + {
          annotations: (
            {($group_annotation): .name}
            + if .gpus < 1 then {"gpu-fraction": (.gpus | tostring)} else {} end
          ),
          labels: (if $seat.gpu then {"runai-gpu-group": $seat.gpu} else {} end),
          deletionTimestamp: (if .state == "leaving" then now | todate else null end)
        }
      ),
      spec: {schedulerName: $scheduler, nodeName: $seat.node, containers: containers},
      status: (
        if $seat then {phase: "Running", startTime: (.started | todate)} else {phase: "Pending"} end
      )
    };

def pod_group($version): {
  apiVersion: $version,
  kind: "PodGroup",
  metadata: metadata(.name),
  spec: {queue, minMember: .pods, priorityClassName: .class}
};

def condition($type): {type: $type, status: "True", lastTransitionTime: (.started | todate)};

def admission: {
  clusterQueue: .queue,
  podSetAssignments: [{name: "main", flavors: gpus("a100"), resourceUsage: gpus(.pods * .gpus)}]
};

def workload: {
  apiVersion: "kueue.x-k8s.io/v1beta2",
  kind: "Workload",
  metadata: metadata(.name),
  spec: {
    queueName: "main",
    priority: (.priority // 0),
    podSets: [{
      name: "main",
      count: .pods,
      template: {spec: {containers: [{name: "main", resources: {requests: gpus(.gpus)}}]}}
    }]
  },
  status: (
    if .state == "pending" then {}
    else {
      admission: admission,
      conditions: [condition("QuotaReserved"), (select(.state == "leaving") | condition("Evicted"))]
    }
    end
  )
};

def volcano:
  pod_group("scheduling.volcano.sh/v1beta1"), pods("volcano"; "scheduling.k8s.io/group-name");

def kai: pod_group("scheduling.run.ai/v2alpha2"), pods("kai-scheduler"; "pod-group-name");

{
  apiVersion: "v1",
  kind: "List",
  items: [
    if .system == "volcano" then nodes, (.jobs[] | volcano)
    elif .system == "kai" then nodes, (.jobs[] | kai)
    else .jobs[] | workload
    end
  ]
}
