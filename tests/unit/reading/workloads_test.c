/* Workloads and their pods, from manifest to snapshot. */
#include "support.h"

READING_SUITE(workloads);

#define ONE_SET "podSets: [{count: 4, template: {}}]"
#define RESERVED "{type: QuotaReserved, status: 'True', lastTransitionTime: 1970-01-01T00:01:00Z}"
#define EVICTED(reason)                                                        \
    "{type: Evicted, status: 'True', reason: " reason ", lastTransitionTime: " \
    "1970-01-01T00:02:00Z}"
#define ADMISSION                                                              \
    "admission: {clusterQueue: q, podSetAssignments: [{flavors: {cpu: spot}, " \
    "resourceUsage: {cpu: 10}}]}"
#define CPU(amount) "resources: {requests: {cpu: " amount "}}"

static const char *workload_with(const char *spec, const char *status)
{
    return arena_printf(&test_arena,
                        KUEUE("Workload") "metadata: {name: w}\nspec: {%s}\nstatus: {%s}\n", spec,
                        status);
}

static const char *pods(const char *first, const char *second)
{
    return workload_with(arena_printf(&test_arena,
                                      "podSets: [{name: a, template: {spec: {%s}}},"
                                      "          {name: b, template: {spec: {%s}}}]",
                                      first, second),
                         "");
}

static const char *shape_of(const char *pod)
{
    return shown(snapshot_of(pods(pod, pod))->shapes[0]);
}

Test(workloads, defaults)
{
    cr_assert_str_eq(
        shown(snapshot_of(workload_with("podSets: [{template: {}}]", ""))->workloads[0]),
        "{'name':'w','podSets':[{'name':'main','count':1}]}");
}

Test(workloads, every_field)
{
    const pb_snapshot *snapshot = snapshot_of(KUEUE(
        "Workload") "metadata: {name: w, namespace: n, uid: u, labels: {kueue.x-k8s.io/job-uid: j},"
                    "           creationTimestamp: '1970-01-01T01:00:07.9+01:00'}\n"
                    "spec: {queueName: l, priority: '-5', active: false,"
                    "       podSets: [{name: p, count: 3, minCount: 2, template: {}}]}");

    cr_assert_str_eq(shown(snapshot->workloads[0]),
                     "{'name':'w','uid':'u','jobUid':'j','localQueue':0,'priority':-5,'createdMs':"
                     "'7000','inactive':true,'podSets':[{'name':'p','count':3,'minCount':2}]}");
    cr_assert_str_eq(shown(snapshot->local_queues[0]), "{'name':'l','missing':true}");
    cr_assert_str_eq(snapshot->namespaces[0]->name, "n");
}

Test(workloads, states)
{
    static const char *const cases[][2] = {
        {"conditions: [{type: QuotaReserved, status: 'False'}, {type: Finished, status: Unknown}]",
         "'workloads':[{'name':'w','podSets':[{'name':'main','count':4}]}]"},
        {"conditions: [" EVICTED("Preempted") "]", "{'name':'w','podSets'"},
        {"conditions: [" EVICTED("PodsReadyTimeout") "]", "'requeuedMs':'120000'"},
        {"conditions: [" RESERVED "]," ADMISSION,
         "'admission':{'startedMs':'60000','flavors':[0],'resources':[0],'amounts':['10000']}"},
        {"conditions: [" RESERVED "," EVICTED("Preempted") "]," ADMISSION, "'evicted':true"},
        {"conditions: [" RESERVED "], reclaimablePods: [{name: main, count: 1}]," ADMISSION,
         "'count':3}],'admission':{'startedMs':'60000','flavors':[0],'resources':[0],'amounts':"
         "['7500']}"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(shown(snapshot_of(workload_with(ONE_SET, cases[i][0]))), cases[i][1]);
}

Test(workloads, a_finished_one_leaves_no_trace)
{
    const char *status = "conditions: [" RESERVED ", {type: Finished, status: True}]," ADMISSION;

    cr_assert_str_eq(shown(snapshot_of(workload_with(ONE_SET, status))), "{}");
}

Test(workloads, what_a_pod_requests)
{
    static const char *const cases[][2] = {
        {"containers: [{" CPU("1") "}, {" CPU("500m") "}]", "['1500']"},
        {"containers: [{" CPU("0") "}]", "['0']"},
        {"containers: [{" CPU("400u") "}, {" CPU("400u") "}]", "['1']"},
        {"containers: [{resources: {requests: {cpu: 1}, limits: {cpu: 2, a: 3}}}]", "['3','1000']"},
        {"containers: [{" CPU("1") "}], initContainers: [{" CPU("3") "}, {" CPU("2") "}]",
         "['3000']"},
        {"containers: [{" CPU("2") "}], initContainers: [{restartPolicy: Always, " CPU("1") "}]",
         "['3000']"},
        {"initContainers: [{restartPolicy: Always, " CPU("1") "}, {" CPU("4") "}]", "['5000']"},
        {"initContainers: [{" CPU("4") "}, {restartPolicy: Always, " CPU("1") "}]", "['4000']"},
        {"initContainers: [{" CPU("4") "}], overhead: {cpu: 250m}", "['4250']"},
        {"containers: [{" CPU("9E") "}, {" CPU("9E") "}]", "['9223372036854775807']"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(shape_of(cases[i][0]), cases[i][1]);
}

Test(workloads, where_a_pod_may_run)
{
    expect_contains(
        shape_of(
            "nodeSelector: {zone: a}, tolerations: [{key: k, value: v, effect: NoSchedule}],"
            "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {"
            "nodeSelectorTerms: [{matchExpressions: [{key: n, operator: Gt, values: [3]}]}]}}}"),
        "{'nodeSelector':[{'key':'zone','value':'a'}],'nodeAffinity':[{'requirements':[{'key':'n',"
        "'operator':'OPERATOR_GT','values':['3']}]}],'tolerations':[{'key':'k','value':'v',"
        "'effect':'TAINT_EFFECT_NO_SCHEDULE'}],");
}

Test(workloads, only_twins_share_a_shape)
{
    static const struct {
        const char *first;
        const char *second;
        size_t shapes;
    } cases[] = {
        {"containers: [{image: a, " CPU("1") "}]", "containers: [{" CPU("1000m") "}]", 1},
        {"containers: [{" CPU("1") "}]", "containers: [{resources: {limits: {cpu: 1}}}]", 1},
        {"containers: [{ports: [{a: 1, b: 2}]}]", "containers: [{ports: [{b: '2', a: 1}]}]", 1},
        {"tolerations: [], affinity: ~", "", 1},
        {"containers: [{" CPU("2") "}]", "containers: [{" CPU("1") "}, {" CPU("1") "}]", 2},
        {"containers: [{" CPU("1") "}]", "initContainers: [{" CPU("1") "}]", 2},
        {"containers: [{ports: [{containerPort: 80}]}]", "containers: [{}]", 2},
        {"runtimeClassName: kata", "", 2},
        {"priority: 1", "priority: 2", 2},
        {"affinity: {podAffinity: {a: b}}", "", 2},
        {"topologySpreadConstraints: [{maxSkew: 1, topologyKey: k}]", "", 2},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(snapshot_of(pods(cases[i].first, cases[i].second))->n_shapes, cases[i].shapes,
                     "%s", cases[i].first);
}

Test(workloads, a_request_above_its_limit_is_the_workloads_own_problem)
{
    const char *pod = "initContainers: [{name: c, resources: {requests: {cpu: 2}, limits: {cpu: "
                      "1500m}}}]";

    cr_assert_str_eq(snapshot_of(pods("", pod))->workloads[0]->problem,
                     "in pod set \"b\", container \"c\" requests 2 of cpu, above its limit of 1.5");
}

Test(workloads, a_bad_quantity_names_file_line_object_and_field)
{
    cr_assert_str_eq(
        refusal_of(KUEUE("Workload") "metadata: {name: w, namespace: n}\n"
                                     "spec:\n"
                                     "  podSets:\n"
                                     "  - template:\n"
                                     "      spec:\n"
                                     "        containers:\n"
                                     "        - resources:\n"
                                     "            requests:\n"
                                     "              cpu: 1\n"
                                     "              a.com/gpu: 2GB\n"),
        "in.yaml:13: Workload n/w: spec.podSets[0].template.spec.containers[0].resources."
        "requests[a.com/gpu]: expected a quantity, such as 2, 500m or 1.5Gi, found \"2GB\"");
}

Test(workloads, what_kueue_refuses)
{
    static const char *const cases[][3] = {
        {"", "", "spec.podSets: is missing"},
        {"podSets: []", "", "spec.podSets: is empty"},
        {"podSets: [~]", "", "spec.podSets[0]: expected a map, found nothing"},
        {"podSets: [{}]", "", "spec.podSets[0].template: is missing"},
        {"podSets: [{template: {}}, {template: {}}]", "", "[1].name: another pod set is also"},
        {"podSets: [{count: -1}]", "", "[0].count: expected a whole number from 0 to"},
        {"podSets: [{minCount: 2}]", "", "[0].minCount: is more than the count of 1"},
        {"podSets: [&p {minCount: 1, template: {}}, {<<: *p, name: b}]", "",
         "[1].minCount: only one pod set"},
        {"podSets: [{template: {spec: {containers: [{resources: {limits: {pods: 1}}}]}}}]", "",
         "limits.pods: pods are counted"},
        {"priority: 2147483648", "", "spec.priority: expected a whole number"},
        {"active: maybe", "", "spec.active: expected true or false"},
        {"queueName: a/b", "", "spec.queueName: \"a/b\" is no name"},
        {"queueName: \"a\\0b\"", "", "spec.queueName: holds a NUL"},
        {ONE_SET, "conditions: [" RESERVED "]", "status.admission: is missing"},
        {ONE_SET, "reclaimablePods: [{name: x}]", "[0].name: there is no pod set \"x\""},
        {ONE_SET, "reclaimablePods: [{count: 5}]", "[0].count: is more than the pod set's 4"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(refusal_of(workload_with(cases[i][0], cases[i][1])), cases[i][2]);
}
