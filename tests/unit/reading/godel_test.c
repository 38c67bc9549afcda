/* Gödel's units, and what its orders look at. */
#include "clusters.h"

READING_SUITE(godel);

#define DEBUG "godel.bytedance.com/customized-priority-for-debug"
#define JOINS "godel.bytedance.com/pod-group-name: g"
#define BEST_EFFORT "godel.bytedance.com/pod-resource-type: best-effort"
#define QOS "katalyst.kubewharf.io/qos_level: "

Test(godel, a_lone_pod_has_a_size_and_ignores_its_class)
{
    const pb_snapshot *snapshot = snapshot_of(GODEL_POD(
        "name: p, annotations: {" DEBUG ": '-010'}, labels: {" JOINS "}",
        "priorityClassName: c, overhead: {cpu: 5}, containers: ["
        "{resources: {requests: {cpu: 1, memory: 1}}}, {resources: {requests: {cpu: 1}}}], "
        "initContainers: [{resources: {requests: {cpu: 1500m, memory: 3}}}]")
                                                  CLASS("c", "value: 9"));

    cr_expect_str_eq(shown(snapshot->workloads[0]),
                     "{'name':'p','priority':100,'group':{'dialect':'godel','minPods':1,"
                     "'lonePod':true,'sizeCpu':'2000','sizeMemory':'3'},'debugPriority':'-10'}");
    cr_expect_eq(snapshot->n_queues, 0);
}

Test(godel, a_group_has_only_its_own_debug_priority)
{
    const pb_snapshot *snapshot = snapshot_of(GODEL_GROUP(
        "name: g, annotations: {" DEBUG ": ' 5'}, " AT_SECOND("1"),
        "minMember: 2") "status: {phase: Scheduled}\n" GODEL_POD("name: p, annotations: {" DEBUG
                                                                 ": '7', " JOINS "}",
                                                                 ""));

    cr_expect_str_eq(gangs_shown(snapshot), "g[p]");
    cr_expect_str_eq(shown(snapshot->workloads[0]),
                     "{'name':'g','priority':100,'createdMs':'1000','group':{'dialect':'godel',"
                     "'minPods':2,'phase':'GROUP_PHASE_RUNNING'}}");
}

Test(godel, a_groups_priority_is_that_of_its_class_or_its_oldest_pod)
{
    static const struct {
        const char *group_spec;
        const char *annotations;
        const char *pod_spec;
        int32_t priority;
    } cases[] = {
        {"priorityClassName: c", "", "priority: 3", 9},
        {"", BEST_EFFORT, "priority: 0", 0},
        {"", "", "priorityClassName: c", 100},
        {"", BEST_EFFORT, "", 40},
        {"", QOS "reclaimed_cores", "", 40},
        {"", QOS "shared_cores, " BEST_EFFORT, "", 100},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = FORMAT(
            GODEL_GROUP("name: g", "%s") CLASS("c", "value: 9")
                GODEL_POD("name: a, annotations: {" JOINS "}, " AT_SECOND("2"), "priority: 77")
                    GODEL_POD("name: b, annotations: {" JOINS ", %s}, " AT_SECOND("1"), "%s"),
            cases[i].group_spec, cases[i].annotations, cases[i].pod_spec);

        cr_expect_eq(snapshot_of(text)->workloads[0]->priority, cases[i].priority, "%s", text);
    }
}

Test(godel, a_group_waits_for_what_it_names)
{
    cr_expect_str_eq(
        snapshot_of(GODEL_GROUP("name: g", "priorityClassName: gone"))->workloads[0]->problem,
        "there is no PriorityClass \"gone\"");
    cr_expect_str_eq(
        snapshot_of(GODEL_POD("name: p, annotations: {" JOINS "}", ""))->workloads[0]->problem,
        "there is no PodGroup \"g\"");
}
