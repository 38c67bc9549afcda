/* KAI's queues, pod groups, pods and nodes. */
#include "clusters.h"

READING_SUITE(kai);

#define QUEUES KAI_QUEUE("name: q", "") KAI_QUEUE("name: default-queue", "")
#define JOINS "pod-group-name: g"
#define ONE_GPU "containers: [{resources: {limits: {nvidia.com/gpu: 1, cpu: 2}}}]"

static const char *requests_shown(const pb_snapshot *snapshot, const pb_pod *pod)
{
    const pb_pod_shape *shape = snapshot->shapes[pod->shape];
    const pb_amounts amounts = {
        .n_resources = shape->n_resources,
        .resources = shape->resources,
        .amounts = shape->amounts,
    };

    return amounts_shown(snapshot, &amounts);
}

/* Queues */

Test(kai, a_queue_has_terms_in_the_snapshots_units)
{
    const pb_snapshot *snapshot = snapshot_of(
        KAI_QUEUE("name: q, annotations: {berth/past-usage-gpu: '0.25'}, " AT_SECOND("1"),
                  "displayName: Team, preemptMinRuntime: 1m30s, reclaimMinRuntime: 0s, resources: {"
                  "cpu: {quota: 1e3, limit: -1}, memory: {quota: 1.5, limit: -1}, "
                  "gpu: {quota: 0.5, limit: 2, overQuotaWeight: -1}}"));

    cr_expect_str_eq(snapshot->dialect, "kai");
    expect_text(shown(snapshot->queues[0]),
                "{'name':'q','terms':{'cpu':{'quota':1000,'limit':-1},"
                "'memory':{'quota':1500000,'limit':-1},"
                "'gpu':{'quota':0.5,'limit':2,'weight':-1,'pastUsage':0.25},"
                "'priority':100,'createdMs':'1000','displayName':'Team',"
                "'preemptMinRuntimeMs':'90000','reclaimMinRuntimeMs':'0'}}",
                "");
}

Test(kai, a_bad_queue_is_refused_with_the_cause)
{
    static const char *const cases[][3] = {
        {"", "resources: {memory: {quota: 64Gi}}", "a plain number of megabytes, or -1"},
        {"", "resources: {cpu: {limit: 500m}}", "spec.resources.cpu.limit: expected a plain"},
        {"", "resources: {gpu: {overQuotaWeight: .nan}}", "expected a number"},
        {"", "reclaimMinRuntime: 10", "expected a duration"},
        {"berth/past-usage-cpu: '1.5'", "", "from 0 to 1"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(refusal_of(FORMAT(KAI_QUEUE("name: q, annotations: {%s}", "%s"),
                                          cases[i][0], cases[i][1])),
                        cases[i][2]);
}

Test(kai, a_missing_parent_or_a_cycle_leaves_a_missing_queue_above)
{
    const pb_snapshot *snapshot = snapshot_of(
        KAI_QUEUE("name: b", "parentQueue: a") KAI_QUEUE("name: a", "parentQueue: b")
            KAI_QUEUE("name: orphan", "parentQueue: gone") VOLCANO_QUEUE("name: gone", ""));
    const char *const children[] = {"a", "orphan"};

    cr_expect_str_eq(warnings_shown(snapshot), "MissingQueue QueueCycle");
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        const pb_queue *parent = snapshot->queues[queue_called(snapshot, children[i])->parent];

        cr_expect(parent->missing && parent->terms != NULL, "above %s", children[i]);
    }
}

/* Groups */

Test(kai, a_group_has_its_pods_and_clocks)
{
    const pb_snapshot *snapshot = snapshot_of(
        KAI_QUEUE("name: q", "") KAI_POD("name: p, annotations: {" JOINS "}", "priority: 999")
            KAI_GROUP("name: g, annotations: {"
                      "kai.scheduler/last-start-timestamp: '1970-01-01T00:00:02Z', "
                      "kai.scheduler/stale-podgroup-timestamp: '1970-01-01T01:00:03+01:00'}",
                      "queue: q, minMember: 0"));

    cr_expect_str_eq(gangs_shown(snapshot), "g[p]");
    expect_text(shown(snapshot->workloads[0]),
                "{'name':'g','queue':0,'priority':50,'group':{'dialect':'kai','minPods':1,"
                "'preemptable':true,'lastStartedMs':'2000','staleSinceMs':'3000'}}",
                "");
}

Test(kai, priority_and_preemptibility_follow_the_class)
{
    static const struct {
        const char *text;
        int32_t priority;
        bool preemptable;
    } cases[] = {
        {KAI_GROUP("name: g", "priorityClassName: build-preemptible"), 75, true},
        {KAI_GROUP("name: g", "priorityClassName: build"), 100, false},
        {KAI_GROUP("name: g", "priorityClassName: build") CLASS("build", "value: 99"), 99, true},
        {KAI_GROUP("name: g", "priorityClassName: inference, preemptibility: preemptible"), 125,
         true},
        {KAI_GROUP("name: g", "priorityClassName: gone, preemptibility: non-preemptible"), 50,
         false},
        {KAI_GROUP("name: g", "priorityClassName: gone") CLASS("c", "value: 7, globalDefault: yes"),
         7, true},
        {KAI_POD("name: p", "") CLASS("c", "value: 7, globalDefault: yes"), 50, true},
        {KAI_POD("name: p", "priorityClassName: gone") CLASS("train", "value: 3"), 3, true},
        {KAI_POD("name: p", "priorityClassName: inference"), 125, false},
        {KAI_POD("name: p, labels: {priorityClassName: build}", "priorityClassName: inference"),
         100, false},
        {KAI_POD("name: p, labels: {kai.scheduler/preemptibility: non-preemptible}", ""), 50,
         false},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_workload *workload = snapshot_of(cases[i].text)->workloads[0];

        cr_expect_eq(workload->priority, cases[i].priority, "%s", cases[i].text);
        cr_expect_eq(workload->group->preemptable, cases[i].preemptable, "%s", cases[i].text);
    }
}

Test(kai, a_lone_pod_finds_its_queue_by_its_labels)
{
    static const char *const cases[][2] = {
        {"kai.scheduler/queue: a, project: b", "a"},
        {"project: b", "b"},
        {"", "default-queue"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot =
            snapshot_of(FORMAT(KAI_POD("name: p, labels: {%s}", ""), cases[i][0]));
        const pb_queue *queue = snapshot->queues[snapshot->workloads[0]->queue];

        cr_expect_str_eq(queue->name, cases[i][1]);
        cr_expect(queue->missing && queue->terms != NULL);
    }
}

Test(kai, a_group_waits_for_what_it_lacks)
{
    cr_expect_str_eq(snapshot_of(KAI_GROUP("name: g", ""))->workloads[0]->problem,
                     "its PodGroup has no spec.queue");
    cr_expect_str_eq(
        snapshot_of(KAI_POD("name: p, annotations: {" JOINS "}", ""))->workloads[0]->problem,
        "there is no PodGroup \"g\"");
}

Test(kai, a_gang_is_no_smaller_than_its_leaf_sub_groups)
{
    const pb_snapshot *snapshot = snapshot_of(
        KAI_GROUP("name: g", "minMember: 2, subGroups: [{name: top, minMember: 9}, "
                             "{name: a, parent: top, minMember: 2}, {name: b, minMember: 3}]"));

    cr_expect_eq(snapshot->workloads[0]->group->min_pods, 5);
}

/* Shared GPUs */

Test(kai, a_share_replaces_whole_gpus)
{
    static const char *const cases[][2] = {
        {"gpu-fraction: '0.25'", "{'fraction':0.25,'gpuCount':1}"},
        {"gpu-fraction: 1, gpu-memory: 10", "{'fraction':1,'gpuCount':1}"},
        {"gpu-fraction: .5", "{'fraction':0.5,'gpuCount':1}"},
        {"gpu-memory: '2000', gpu-fraction-num-devices: '3'", "{'memoryMib':'2000','gpuCount':3}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(
            FORMAT(KAI_POD("name: a, annotations: {%s}", ONE_GPU) KAI_POD("name: b", ONE_GPU),
                   cases[i][0]));

        expect_text(shown(snapshot->shapes[snapshot->pods[0]->shape]->gpu_share), cases[i][1],
                    cases[i][0]);
        cr_expect_str_eq(requests_shown(snapshot, snapshot->pods[0]), "cpu=2000");
        cr_expect_str_eq(requests_shown(snapshot, snapshot->pods[1]), "cpu=2000 nvidia.com/gpu=1");
    }
}

Test(kai, a_bad_share_stops_only_its_own_workload)
{
    static const char *const cases[][2] = {
        {"gpu-fraction: '1.5'",
         "gpu-fraction is \"1.5\", and must be a number above 0 and at most"},
        {"gpu-fraction: '0'", "gpu-fraction is \"0\""},
        {"gpu-fraction: 500m", "gpu-fraction is \"500m\""},
        {"gpu-fraction: '0,5'", "gpu-fraction is \"0,5\""},
        {"gpu-memory: 2Gi", "a whole number of MiB"},
        {"gpu-memory: 1, gpu-fraction-num-devices: 0", "from 1 to 1024"},
        {"gpu-fraction-num-devices: 2", "needs gpu-fraction or gpu-memory"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(FORMAT(
            KAI_POD("name: bad, annotations: {%s}", "") KAI_POD("name: good", ""), cases[i][0]));

        expect_contains(snapshot->workloads[0]->problem, cases[i][1]);
        cr_expect_str_empty(snapshot->workloads[1]->problem);
    }
}

Test(kai, a_running_pod_names_its_gpus_once_and_in_order)
{
    const pb_pod *pod =
        snapshot_of(KAI_POD("name: p, annotations: {gpu-fraction: '0.5'}, labels: {"
                            "runai-gpu-group: z, runai-gpu-group/z: z, runai-gpu-group/a: a}",
                            "nodeName: n"))
            ->pods[0];

    cr_assert_eq(pod->n_gpu_ids, 2);
    cr_expect_str_eq(pod->gpu_ids[0], "a");
    cr_expect_str_eq(pod->gpu_ids[1], "z");
}

Test(kai, a_reservation_takes_no_gpu_and_a_stranger_shares_none)
{
    const pb_snapshot *snapshot = snapshot_of(
        QUEUES POD("name: a, labels: {app: kai-resource-reservation}", "nodeName: n, " ONE_GPU)
            POD("name: b, annotations: {gpu-fraction: '0.5'}",
                "nodeName: n, schedulerName: other, " ONE_GPU));

    cr_expect_str_eq(requests_shown(snapshot, snapshot->pods[0]), "cpu=2000");
    cr_expect_str_eq(requests_shown(snapshot, snapshot->pods[1]), "cpu=2000 nvidia.com/gpu=1");
    cr_expect_null(snapshot->shapes[snapshot->pods[1]->shape]->gpu_share);
}

/* Nodes */

Test(kai, a_node_is_ready_unless_a_condition_says_otherwise)
{
    static const struct {
        const char *conditions;
        bool unready;
    } cases[] = {
        {"", false},
        {"{type: Ready, status: 'True'}, {type: DiskPressure, status: 'False'}", false},
        {"{type: KernelDeadlock, status: 'True'}", false},
        {"{type: Ready, status: Unknown}", true},
        {"{type: Ready, status: 'True'}, {type: PIDPressure, status: 'True'}", true},
        {"{type: NetworkUnavailable, status: Unknown}", true},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text =
            FORMAT(NODE("name: n", "") "status: {conditions: [%s]}", cases[i].conditions);

        cr_expect_eq(snapshot_of(text)->nodes[0]->unready, cases[i].unready, "%s", text);
    }
}

Test(kai, gpu_memory_is_in_mib_whatever_the_label_has)
{
    static const struct {
        const char *label;
        int64_t mib;
    } cases[] = {{"40537", 40537}, {"17179869184", 16384}, {"40Gi", 0}, {"-1", 0}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text =
            FORMAT(NODE("name: n, labels: {nvidia.com/gpu.memory: '%s'}", ""), cases[i].label);

        cr_expect_eq(snapshot_of(text)->nodes[0]->gpu_memory_mib, cases[i].mib, "%s", text);
    }
}

Test(kai, what_is_not_honoured_gets_a_warning)
{
    static const char *const cases[][2] = {
        {KAI_GROUP("name: g", "queue: q, subGroups: [{name: a}]"), "SubGroupsIgnored"},
        {KAI_GROUP("name: g", "queue: q, subgroups: [{topologyConstraint: {topology: t}}]"),
         "NetworkTopologyIgnored SubGroupsIgnored"},
        {KAI_GROUP("name: g", "queue: q, topologyConstraint: {}"), ""},
        {KAI_GROUP("name: g", "queue: q, minMembers: 2"), "MisspeltField"},
        {KAI_QUEUE("name: r", "resources: {gpus: {}}"), "MisspeltField"},
        {KAI_POD("name: p, annotations: {gpu_fraction: '0.5'}", ""), "MisspeltField"},
        {KAI_POD("name: p, annotations: {kai.scheduler/topology: t}", ""),
         "NetworkTopologyIgnored"},
        {KAI_POD("name: p", REQUESTS("nvidia.com/mig-1g.5gb: 1")), "MigIgnored"},
        {KAI_POD("name: p", "resourceClaims: [{name: gpu}]"), "DynamicResourcesIgnored"},
        {NODE("name: n, labels: {kai.scheduler/node-pool: a}", ""), "NodePoolsIgnored"},
        {POD("name: p, labels: {kai.scheduler/queue: q}", ""), "MissingSchedulerName"},
        {OBJECT("scheduling.run.ai/v1alpha2", "BindRequest", "name: b", ""), "BindRequestIgnored"},
        {OBJECT("scheduling.run.ai/v1", "Queue", "name: r", ""), "UnsupportedVersion"},
        {OBJECT("kai.scheduler/v1", "Config", "name: c", "global: {schedulerName: kai-scheduler}"),
         "ConfigurationIgnored"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(warnings_shown(snapshot_of(FORMAT(QUEUES "%s", cases[i][0]))), cases[i][1],
                    cases[i][0]);
}
