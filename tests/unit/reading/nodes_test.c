/* Nodes with their load, disruption budgets and namespaces' quotas. */
#include "clusters.h"

READING_SUITE(nodes);

#define METRICS(name, usage)                                                                    \
    "---\n{apiVersion: metrics.k8s.io/v1beta1, kind: NodeMetrics, metadata: {name: " name "}, " \
    "timestamp: '1970-01-01T00:00:05Z', window: 20s, usage: {" usage "}}\n"

Test(nodes, labels_taints_and_cordons)
{
    cr_expect_str_eq(
        shown(snapshot_of(NODE("name: n, labels: {zone: a}",
                               "unschedulable: true, taints: [{key: k, effect: NoExecute}]"))),
        "{'nodes':[{'name':'n','labels':[{'key':'zone','value':'a'}],'taints':[{'key':'k',"
        "'effect':'TAINT_EFFECT_NO_EXECUTE'}],'cordoned':true}]}");
}

Test(nodes, what_is_allocatable)
{
    static const char *const cases[][3] = {
        {"", "allocatable: {pods: 9, cpu: 1.5}, capacity: {cpu: 2}", "cpu=1500 pods=9"},
        {"", "capacity: {cpu: 2}", "cpu=2000"},
        {"", "", "none"},
        {"volcano.sh/oversubscription-cpu: '500', volcano.sh/oversubscription-memory: '7'",
         "allocatable: {cpu: 1, memory: 1k}", "cpu=1500 memory=1007"},
        {"volcano.sh/oversubscription-cpu: much", "allocatable: {cpu: 1}", "cpu=1000"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text =
            FORMAT(NODE("name: n, annotations: {%s}", "") "status: {%s}", cases[i][0], cases[i][1]);
        const pb_snapshot *snapshot = snapshot_of(text);

        expect_text(amounts_shown(snapshot, snapshot->nodes[0]->allocatable), cases[i][2], text);
    }
}

Test(nodes, only_images_that_pods_use_are_kept)
{
    const pb_snapshot *snapshot = snapshot_of(
        NODE("name: n", "") "status: {images: [{names: ['a:latest', 'a:1'], sizeBytes: 7}, "
                            "{names: ['b:2'], sizeBytes: 8}]}\n" VOLCANO_POD(
                                "name: p", "containers: [{image: a}]"));

    cr_expect_str_eq(shown(snapshot->nodes[0]),
                     "{'name':'n','images':[{'name':'a:latest','sizeBytes':'7'}]}");
}

Test(nodes, load_is_usage_over_allocatable_and_at_most_all)
{
    const pb_snapshot *snapshot =
        snapshot_of(METRICS("n", "cpu: 500000000n, memory: 3Gi") METRICS("gone", "cpu: 1")
                        NODE("name: n", "") "status: {allocatable: {cpu: 2, memory: 2Gi}}\n" NODE(
                            "name: unmeasured", ""));

    cr_assert_eq(snapshot->n_nodes, 2);
    cr_expect_str_eq(shown(snapshot->nodes[0]->load),
                     "{'cpuPercent':25,'memoryPercent':100,'measuredMs':'5000'}");
    cr_expect_null(snapshot->nodes[1]->load);
}

Test(nodes, a_missing_node_is_reported_where_nodes_matter)
{
    static const char *const cases[][2] = {
        {VOLCANO_POD("name: p", "nodeName: gone"), "MissingNode"},
        {POD("name: p", "nodeName: gone") NODE("name: n", ""), "MissingNode"},
        {POD("name: p", "nodeName: gone"), ""},
        {VOLCANO_POD("name: p", "nodeName: gone") "status: {phase: Succeeded}", ""},
        {VOLCANO_POD("name: p", "") "status: {nominatedNodeName: gone}", ""},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(cases[i][0]);

        cr_expect_str_eq(shown(snapshot->nodes[0]), "{'name':'gone','missing':true}");
        expect_text(warnings_shown(snapshot), cases[i][1], cases[i][0]);
    }
}

Test(nodes, a_disruption_budget)
{
    const pb_snapshot *snapshot = snapshot_of(
        OBJECT("policy/v1", "PodDisruptionBudget", "name: b",
               "minAvailable: 1, selector: {matchLabels: {app: x}}") "status: {disruptionsAllowed: "
                                                                     "2, disruptedPods: {q: "
                                                                     "'2026-01-01T00:00:00Z', p: "
                                                                     "'2026-01-01T00:00:00Z'}}");

    cr_expect_str_eq(shown(snapshot->disruption_budgets[0]),
                     "{'name':'b','selector':{'requirements':[{'key':'app','operator':"
                     "'OPERATOR_IN','values':['x']}]},'disruptionsAllowed':2,"
                     "'disruptedPods':['p','q']}");
}

static const char *budget_with(const char *bound, const char *status)
{
    return FORMAT(OBJECT("policy/v1", "PodDisruptionBudget", "name: b",
                         "selector: {matchLabels: {app: x}}, %s") "status: {%s}\n",
                  bound, status);
}

Test(nodes, a_budget_without_a_status_counts_its_pods)
{
    /* The budget expects the first five, of which three are healthy. */
    static const char *const pods[][2] = {
        {"labels: {app: x}", "phase: Running"},
        {"labels: {app: x}", "phase: Running"},
        {"labels: {app: x}", "phase: Running, conditions: [{type: Ready, status: 'True'}]"},
        {"labels: {app: x}", "phase: Running, conditions: [{type: Ready, status: 'False'}]"},
        {"labels: {app: x}", "phase: Pending"},
        {"labels: {app: x}", "phase: Succeeded"},
        {"labels: {app: x}, deletionTimestamp: '2026-01-01T00:00:00Z'", "phase: Running"},
        {"labels: {app: x}, namespace: other", "phase: Running"},
        {"labels: {app: y}", "phase: Running"},
        {"", "phase: Running"},
    };
    static const struct {
        const char *bound;
        const char *status;
        int32_t allowed;
    } cases[] = {
        {"minAvailable: 1", "", 2},
        {"minAvailable: 4", "", 0},
        {"minAvailable: 21%", "", 1},
        {"maxUnavailable: 3", "", 1},
        {"maxUnavailable: 61%", "", 2},
        {"maxUnavailable: 9", "", 3},
        {"", "", 0},
        {"minAvailable: 1", "disruptionsAllowed: 0", 0},
        {"minAvailable: 1", "disruptionsAllowed: 0, expectedPods: 0", 2},
        {"minAvailable: 1", "disruptionsAllowed: 0, expectedPods: 0, observedGeneration: 1", 0},
    };
    struct text running = {.arena = &test_arena};

    for (size_t i = 0; i < COUNT_OF(pods); i++)
        text_printf(&running, POD("name: p%zu, %s", "nodeName: n") "status: {%s}\n", i, pods[i][0],
                    pods[i][1]);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *budget = budget_with(cases[i].bound, cases[i].status);
        const pb_snapshot *snapshot = snapshot_of(FORMAT("%s%s", budget, text_string(&running)));

        cr_expect_eq(snapshot->disruption_budgets[0]->disruptions_allowed, cases[i].allowed, "%s",
                     budget);
    }
    expect_contains(refusal_of(budget_with("minAvailable: 101%", "")), "is no whole percentage");
    expect_contains(refusal_of(budget_with("maxUnavailable: some", "")), "spec.maxUnavailable");
}

Test(nodes, a_quota_keeps_its_names_and_fractions_of_a_core)
{
    const pb_snapshot *snapshot = snapshot_of(
        OBJECT("v1", "ResourceQuota", "name: b",
               "hard: {cpu: 9}") "status: {hard: {requests.cpu: 1, count/pods: 3}, used: "
                                 "{requests.cpu: 250m}}\n" OBJECT("v1", "ResourceQuota", "name: a",
                                                                  "hard: {limits.cpu: 1.5}"));
    pb_namespace_quota *const *quotas = snapshot->namespace_quotas;

    cr_expect_str_eq(amounts_shown(snapshot, quotas[0]->hard), "limits.cpu=1500");
    cr_expect_str_eq(amounts_shown(snapshot, quotas[1]->hard), "count/pods=3 requests.cpu=1000");
    cr_expect_str_eq(amounts_shown(snapshot, quotas[1]->used), "requests.cpu=250");
}

Test(nodes, nothing_comes_twice)
{
    static const char *const objects[] = {
        NODE("name: x", ""),
        METRICS("x", ""),
        POD("name: x", "nodeName: n"),
        OBJECT("v1", "ResourceQuota", "name: x", ""),
        OBJECT("policy/v1", "PodDisruptionBudget", "name: x", ""),
        VOLCANO_QUEUE("name: x", ""),
        VOLCANO_GROUP("name: x", ""),
        VOLCANO_JOB("name: x", "tasks: [{}]"),
        GODEL_GROUP("name: x", ""),
    };

    for (size_t i = 0; i < COUNT_OF(objects); i++)
        expect_contains(refusal_of(repeated(objects[i], 2)),
                        "x: metadata.name: is a duplicate of the one at in.yaml:");
}
