/* Volcano's queues, PodGroups and annotations, and its pods in no group. */
#include "clusters.h"

READING_SUITE(volcano);

#define HIERARCHY(path, weights) \
    "volcano.sh/hierarchy: " path ", volcano.sh/hierarchy-weights: '" weights "'"
#define OWNED_BY(kind, name) \
    "ownerReferences: [{kind: " kind ", name: " name ", uid: u, controller: true}]"
#define FOR_VOLCANO "template: {spec: {schedulerName: volcano}}"

static const char *queue_with(const char *annotations, const char *spec)
{
    return FORMAT(VOLCANO_QUEUE("name: q, annotations: {%s}", "%s"), annotations, spec);
}

Test(volcano, default_and_root_are_always_there)
{
    cr_expect_str_eq(
        shown(snapshot_of(VOLCANO_QUEUE("name: q", "weight: 0"))),
        "{'queues':[{'name':'default','parent':2,'allotment':{}},{'name':'q',"
        "'parent':2,'allotment':{}},{'name':'root','allotment':{'unreclaimable':true}}],"
        "'dialect':'volcano'}");
    cr_expect_str_eq(shown(snapshot_of(VOLCANO_QUEUE("name: root", "parent: root")
                                           VOLCANO_QUEUE("name: default", "weight: 2"))),
                     "{'queues':[{'name':'default','parent':1,'weight':2,'allotment':{}},"
                     "{'name':'root','allotment':{}}],'dialect':'volcano'}");
}

Test(volcano, a_queues_fields)
{
    static const char *const cases[][3] = {
        {"", "priority: -2, reclaimable: false", "{'priority':-2,'unreclaimable':true}"},
        {HIERARCHY("root/a", "100/0.5"), "", "{'path':['root','a'],'pathWeights':[100,1]}"},
        {HIERARCHY("rooted/a", "3/2.5"), "",
         "{'path':['root','rooted','a'],'pathWeights':[1,3,2.5]}"},
        {"volcano.sh/hierarchy: root/a", "", "{'path':['root','a'],'pathWeights':[1,1]}"},
        {"",
         "affinity: {nodeGroupAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [a, b], "
         "preferredDuringSchedulingIgnoredDuringExecution: [a]}, nodeGroupAntiAffinity: {"
         "requiredDuringSchedulingIgnoredDuringExecution: [c], "
         "preferredDuringSchedulingIgnoredDuringExecution: [d]}}",
         "{'nodeGroups':{'required':['a','b'],'preferred':['a'],'forbidden':['c'],"
         "'avoided':['d']}}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = queue_with(cases[i][0], cases[i][1]);

        expect_text(shown(queue_called(snapshot_of(text), "q")->allotment), cases[i][2], text);
    }
}

Test(volcano, a_queues_amounts_and_state)
{
    const pb_snapshot *snapshot = snapshot_of(VOLCANO_QUEUE(
        "name: q", "capability: {cpu: 0, memory: 0, x/gpu: 0, pods: 3}, deserved: "
                   "{cpu: 0}, guarantee: {resource: {memory: 1Ki}}") "status: {state: Closing}");
    const pb_queue *queue = queue_called(snapshot, "q");

    cr_expect(queue->stopped);
    cr_expect_str_eq(amounts_shown(snapshot, queue->allotment->capability), "pods=3 x/gpu=0");
    cr_expect_str_eq(amounts_shown(snapshot, queue->allotment->deserved), "cpu=0");
    cr_expect_str_eq(amounts_shown(snapshot, queue->allotment->guarantee), "memory=1024");
}

Test(volcano, a_bad_hierarchy_is_refused)
{
    expect_contains(refusal_of(queue_with(HIERARCHY("root/a", "1"), "")),
                    "needs one weight for each of the 2 steps of root/a");
    expect_contains(refusal_of(queue_with(HIERARCHY("root/a", "1/x"), "")), "\"x\" is no number");
    expect_contains(
        refusal_of(queue_with(FORMAT("volcano.sh/hierarchy: root%s", repeated("/a", 64)), "")),
        "has more than the limit of 64 steps");
}

Test(volcano, a_cycle_is_broken_at_its_first_name)
{
    const pb_snapshot *snapshot = snapshot_of(VOLCANO_QUEUE("name: c", "parent: b") VOLCANO_QUEUE(
        "name: b", "parent: c") VOLCANO_QUEUE("name: a", "parent: c"));

    cr_expect_str_eq(shown(snapshot->queues[queue_called(snapshot, "b")->parent]),
                     "{'name':'cycle/b','missing':true,'allotment':{}}");
    cr_expect_str_eq(snapshot->queues[queue_called(snapshot, "c")->parent]->name, "b");
    cr_expect_str_eq(warnings_shown(snapshot), "QueueCycle");
}

Test(volcano, a_missing_queue_stops_nothing_else)
{
    static const char *const cases[] = {
        VOLCANO_QUEUE("name: q", "parent: gone"),
        VOLCANO_GROUP("name: g", "queue: gone"),
        VOLCANO_JOB("name: j", "queue: gone, tasks: [{replicas: 1}]"),
        VOLCANO_POD("name: p, annotations: {scheduling.volcano.sh/queue-name: gone}", ""),
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(cases[i]);

        cr_expect_str_eq(shown(queue_called(snapshot, "gone")),
                         "{'name':'gone','missing':true,'allotment':{}}");
        cr_assert_str_eq(warnings_shown(snapshot), "MissingQueue");
        expect_contains(snapshot->warnings[0]->message, "there is no Queue \"gone\"");
    }
}

Test(volcano, a_pod_groups_fields)
{
    static const char *const cases[][3] = {
        {"", "spec: {}", ""},
        {"", "spec: {minMember: 3, minTaskMember: {w: 2, '': 1}, minResources: {}}",
         ",'minPods':3,'roleMinima':[{'minPods':1},{'role':'w','minPods':2}],'minResources':{}"},
        {"", "status: {phase: Inqueue}", ",'phase':'GROUP_PHASE_INQUEUE'"},
        {"", "status: {phase: Running}", ",'phase':'GROUP_PHASE_RUNNING'"},
        {"", "status: {phase: Completed}", ",'phase':'GROUP_PHASE_OTHER'"},
        {"volcano.sh/sla-waiting-time: 1m, sla-waiting-time: 1s", "", ",'maxWaitMs':'60000'"},
        {"volcano.sh/sla-waiting-time: -1m, sla-waiting-time: 1s", "", ",'maxWaitMs':'1000'"},
        {"volcano.sh/preemptable: 'T', volcano.sh/jdb-max-unavailable: 30%", "",
         ",'preemptable':true,'maxUnavailable':'30%'"},
        {"volcano.sh/jdb-min-available: '2'", "", ",'minAvailable':'2'"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = FORMAT("apiVersion: scheduling.volcano.sh/v1beta1\nkind: PodGroup\n"
                                  "metadata: {name: g, annotations: {%s}}\n%s",
                                  cases[i][0], cases[i][1]);

        expect_text(shown(snapshot_of(text)->workloads[0]->group),
                    FORMAT("{'dialect':'volcano'%s}", cases[i][2]), text);
    }
}

Test(volcano, a_groups_priority_falls_back_on_the_default_class)
{
    const pb_snapshot *snapshot =
        snapshot_of(VOLCANO_GROUP("name: a", "priorityClassName: c") VOLCANO_GROUP("name: b", "")
                        VOLCANO_GROUP("name: c", "priorityClassName: gone") CLASS("c", "value: 9")
                            CLASS("d", "value: 4, globalDefault: true"));

    cr_expect_eq(snapshot->workloads[0]->priority, 9);
    cr_expect_eq(snapshot->workloads[1]->priority, 4);
    cr_expect_eq(snapshot->workloads[2]->priority, 4);
}

Test(volcano, a_pods_annotations_and_labels)
{
    static const char *const cases[][3] = {
        {"volcano.sh/task-spec: a", "volcano.sh/task-spec: b", "'role':'a','priority':1}"},
        {"", "volcano.sh/task-spec: b", "'role':'b','priority':1}"},
        {"volcano.sh/task-priority: '-3'", "", "'priority':-3}"},
        {"volcano.sh/task-priority: '3000000000'", "", "'priority':1}"},
        {"volcano.sh/preemptable: 'yes'", "", "'priority':1,'unevictable':true}"},
        {"", "volcano.sh/preemptable: 'false'", "'priority':1,'unevictable':true}"},
        {"", "volcano.sh/preemptable: 'true'", "'priority':1}"},
        {"volcano.sh/preemptable: 'true'", "volcano.sh/preemptable: 'false'",
         "'priority':1,'revocable':true}"},
        {"volcano.sh/revocable-zone: '*'", "", "'priority':1,'revocable':true}"},
        {"volcano.sh/cooldown-time: 1s", "volcano.sh/cooldown-time: 2s", "'cooldownMs':'2000'}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = FORMAT(VOLCANO_POD("name: p, annotations: {%s}, labels: {%s}", ""),
                                  cases[i][0], cases[i][1]);

        expect_contains(shown(snapshot_of(text)->pods[0]), cases[i][2]);
    }
}

Test(volcano, a_pods_own_packing)
{
    static const char *const cases[][4] = {
        {"MostAllocated", "{\"x/gpu\": 5, \"cpu\": 2}", "'PACKING_MOST_ALLOCATED'",
         "cpu=2 x/gpu=5"},
        {"LeastAllocated", "", "'PACKING_LEAST_ALLOCATED'", "none"},
        {"LeastAllocated", "{\"cpu\": 1.5}", "'PACKING_LEAST_ALLOCATED'", "none"},
        {"LeastAllocated", "{cpu", "'PACKING_LEAST_ALLOCATED'", "none"},
        {"Tight", "{\"cpu\": 2}", "'assumedMemory':'209715200'}", "none"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = FORMAT(
            VOLCANO_POD("name: p, annotations: {volcano.sh/resource-strategy-scoring-type: %s, "
                        "volcano.sh/resource-strategy-weight: '%s'}",
                        REQUESTS("z: 1")),
            cases[i][0], cases[i][1]);
        const pb_snapshot *snapshot = snapshot_of(text);
        const pb_pod_shape *shape = snapshot->shapes[snapshot->pods[0]->shape];

        expect_contains(shown(shape), cases[i][2]);
        expect_text(amounts_shown(snapshot, shape->packing_weights), cases[i][3], text);
        expect_text(snapshot->resources[shape->resources[0]], "z", text);
    }
}

Test(volcano, pods_wait_for_their_pod_group)
{
    const pb_snapshot *snapshot = snapshot_of(VOLCANO_POD("name: p, " IN_GROUP("g"), ""));

    cr_expect_str_eq(gangs_shown(snapshot), "g[p]");
    cr_expect_str_eq(snapshot->workloads[0]->problem, "there is no PodGroup \"g\"");
    cr_expect_str_eq(warnings_shown(snapshot), "MissingPodGroup");
}

Test(volcano, a_lone_pod_is_a_gang_of_one)
{
    const pb_snapshot *snapshot = snapshot_of(
        VOLCANO_POD("name: p, uid: u, " AT_SECOND("1"),
                    "priorityClassName: c, containers: [{resources: {requests: {cpu: 1}, limits: "
                    "{cpu: 2}}}]") CLASS("c", "value: 9"));
    const pb_workload *workload = snapshot->workloads[0];

    expect_contains(shown(workload),
                    "{'name':'p','uid':'u','jobUid':'u','queue':0,'priority':9,"
                    "'createdMs':'1000','group':{'dialect':'volcano','minPods':1,");
    cr_expect_str_eq(amounts_shown(snapshot, workload->group->min_resources),
                     "count/pods=1 cpu=1000 limits.cpu=2000 pods=1 requests.cpu=1000");
}

Test(volcano, the_pods_of_an_owner_share_a_gang)
{
#define REPLICAS                                                                                   \
    VOLCANO_POD("name: a, " OWNED_BY("ReplicaSet", "web-5d8f") ", " AT_SECOND("2"), "nodeName: n") \
    VOLCANO_POD("name: b, " OWNED_BY("ReplicaSet", "web-5d8f") ", " AT_SECOND("1"),                \
                REQUESTS("x: 2"))                                                                  \
    NODE("name: n", "")
#define OF_THREE "annotations: {scheduling.volcano.sh/group-min-member: '3'}"
    static const char *const cases[][3] = {
        {REPLICAS, "count/pods=1 pods=1 requests.x=2 x=2", "'GROUP_PHASE_RUNNING'"},
        {REPLICAS OBJECT("apps/v1", "ReplicaSet", "name: web-5d8f, " OF_THREE, ""),
         "count/pods=3 pods=3 requests.x=6 x=6", "'GROUP_PHASE_INQUEUE'"},
        {REPLICAS OBJECT("apps/v1", "Deployment", "name: web, " OF_THREE, FOR_VOLCANO),
         "count/pods=3 pods=3 requests.x=6 x=6", "'minPods':3"},
        {REPLICAS VOLCANO_GROUP("name: podgroup-u", "minMember: 7"), "none", "'minPods':7"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(cases[i][0]);
        const pb_group *group = snapshot->workloads[0]->group;

        expect_text(gangs_shown(snapshot), "podgroup-u[a b]", cases[i][0]);
        expect_text(amounts_shown(snapshot, group->min_resources), cases[i][1], cases[i][0]);
        expect_contains(shown(group), cases[i][2]);
        expect_text(warnings_shown(snapshot), "", cases[i][0]);
    }
}

Test(volcano, what_is_not_honoured)
{
    static const char *const cases[][2] = {
        {VOLCANO_GROUP("name: g", "networkTopology: {mode: hard}"), "NetworkTopologyIgnored"},
        {OBJECT("topology.volcano.sh/v1alpha1", "HyperNode", "name: h", ""),
         "NetworkTopologyIgnored"},
        {VOLCANO_GROUP("name: g", "subGroupPolicy: [{name: s}]"), "SubGroupsIgnored"},
        {VOLCANO_GROUP("name: g", "minMembers: 2"), "MisspeltField"},
        {VOLCANO_POD("name: p, annotations: {volcano.sh/preemptible: 'false'}", ""),
         "MisspeltField"},
        {VOLCANO_QUEUE("name: q", "guarantee: {cpu: 1}"), "UnknownField"},
        {VOLCANO_QUEUE("name: q", "guarantee: {deviceclass/gpu: 1}"), "DynamicResourcesIgnored"},
        {VOLCANO_QUEUE("name: q", "dequeueStrategy: fifo"), ""},
        {VOLCANO_JOB("name: j", "tasks: [{partitionPolicy: {totalPartitions: 2}}]"),
         "SubGroupsIgnored"},
        {VOLCANO_JOB("name: j", "tasks: [{}], volumes: [{volumeClaimName: c}]"), "VolumesIgnored"},
        {VOLCANO_JOB("name: j", "tasks: [{}], schedulerName: other"), "OtherScheduler"},
        {VOLCANO_POD("name: p, " IN_GROUP("gone"), "") "status: {phase: Succeeded}", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(warnings_shown(snapshot_of(cases[i][0])), cases[i][1], cases[i][0]);
}
