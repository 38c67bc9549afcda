/* Snapshots from other producers, which the manifest reader would never make. */
#include "cluster.h"
#include "model/model.h"

SUITE(validation);

#define TABLES "'resources': ['cpu'], 'flavors': [{'name': 'f'}], 'namespaces': [{'name': 'ns'}], "
#define GROUP(fields) TABLES "'queues': [{'name': 'q', 'resourceGroups': [" fields "]}]"
#define QUOTAS(quotas) GROUP("{'resources': [0], 'flavors': [0], 'quotas': [" quotas "]}")
#define WORKLOADS(list)                                                                 \
    TABLES "'queues': [{'name': 'q'}, {'name': 'c', 'cohort': true}], 'shapes': [{}], " \
           "'workloads': [" list "]"
#define WORKLOAD(fields) WORKLOADS("{'name': 'w', " fields "}")

static const struct {
    const char *fields;
    const char *message;
} cases[] = {
    {"'resources': ['cpu', 'cpu']", "resources[1]: the name \"cpu\" is there twice"},
    {"'flavors': [{}]", "flavors[0]: the name is empty"},
    {"'flavors': [{'name': 'f', 'nodeTaints': [{'effect': 9}]}]", "9 is no TaintEffect"},
    {"'queues': [{'name': 'q'}, {'name': 'q'}]", "queues[1]: the name \"q\" is there twice"},
    {"'queues': [{'name': 'q', 'parent': 1}]", "parent: the index 1 is outside"},
    {"'queues': [{'name': 'q', 'parent': 1}, {'name': 'r'}]", "\"r\" is no cohort"},
    {"'queues': [{'name': 'c', 'cohort': true, 'parent': 0}]", "its own ancestor"},
    {"'queues': [{'name': 'q', 'parent': 1}, {'name': 'c', 'cohort': true, 'parent': 1}]", "cycle"},
    {"'queues': [{'name': 'q', 'weight': 'NaN'}]", "weight"},
    {"'queues': [{'name': 'q', 'weight': -1}]", "weight"},
    {"'queues': [{'name': 'q', 'preemptWithinQueue': 'PREEMPTION_ANY'}]", "not allowed"},
    {"'queues': [{'name': 'q', 'reclaimWithinCohort': 7}]", "7 is no Preemption"},
    {"'queues': [{'name': 'q', 'namespaceSelector': {'requirements': [{}]}}]", "no operator"},
    {GROUP("{'resources': [1]}"), "resources: the index 1 is outside"},
    {GROUP("{'flavors': [0]}, {'flavors': [0]}"), "flavors: the index 0 is there twice"},
    {GROUP("{'flavors': [0], 'quotas': [{}]}"), "cpu in f is outside its group"},
    {QUOTAS("{}, {}"), "cpu in f is there twice"},
    {QUOTAS("{'nominal': -1}"), "nominal: -1 is negative"},
    {QUOTAS("{'lendingLimit': -1}"), "lending_limit: -1 is negative"},
    {TABLES "'localQueues': [{'name': 'l'}]", "local_queues[0]: queue: the index 0 is outside"},
    {TABLES "'shapes': [{'resources': [0]}]", "differ in length"},
    {TABLES "'shapes': [{'resources': [0, 0], 'amounts': [1, 1]}]", "there twice"},
    {TABLES "'shapes': [{'resources': [0], 'amounts': [-1]}]", "negative"},
    {WORKLOAD("'namespace': 1"), "namespace: the index 1"},
    {WORKLOAD("'queue': 1"), "\"c\" is a cohort"},
    {WORKLOAD("'localQueue': 0"), "local_queue: the index 0"},
    {WORKLOAD("'queue': 0"), "needs at least one"},
    {WORKLOAD("'podSets': [{'shape': 1}]"), "shape: the index 1"},
    {WORKLOAD("'podSets': [{'count': 2147483648}]"), "too large"},
    {WORKLOAD("'podSets': [{}, {}]"), "pod_sets: the name \"\" is there twice"},
    {WORKLOAD("'podSets': [{'minCount': 0}, {'name': 'b', 'minCount': 0}]"), "more than one"},
    {WORKLOAD("'admission': {'amounts': [1]}"), "differ in length"},
    {WORKLOAD("'admission': {'flavors': [1], 'resources': [0], 'amounts': [1]}"), "index 1"},
    {WORKLOADS("{'name': 'w', 'admission': {}}, {'name': 'w', 'admission': {}}"),
     "workloads[1]: the name \"ns/w\" is there twice"},
};

static const char *refusal_for(const char *fields)
{
    const struct engine_input input = {
        message_of(PB_DESCRIPTOR(snapshot), arena_printf(&test_arena, "{%s}", fields))};
    struct berth_error err = {0};

    cr_expect_eq(engine_validate(&test_arena, &input, &err), BERTH_INVALID_ARGUMENT, "%.200s",
                 fields);
    return arena_strdup(&test_arena, err.message);
}

Test(validation, names_what_breaks_the_contract)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(refusal_for(cases[i].fields), cases[i].message);
}

Test(validation, refuses_a_tree_that_is_too_deep)
{
    struct text fields = {.arena = &test_arena};

    text_add(&fields, "'queues': [{'name': 'root', 'cohort': true}");
    for (int i = 0; i <= MODEL_DEPTH_LIMIT; i++)
        text_printf(&fields, ", {'name': 'c%d', 'cohort': true, 'parent': %d}", i, i);
    text_add(&fields, "]");
    expect_contains(refusal_for(text_string(&fields)), "limit of 64 levels");
}

Test(validation, refuses_a_tree_with_too_many_cells)
{
    struct text flavors = {.arena = &test_arena};
    struct text queues = {.arena = &test_arena};

    for (int i = 0; i < 3000; i++) {
        text_printf(&flavors, ", {'name': 'f%d'}", i);
        text_printf(&queues,
                    ", {'name': 'q%d', 'parent': 0, "
                    "'resourceGroups': [{'resources': [0], 'flavors': [%d]}]}",
                    i, i);
    }
    expect_contains(refusal_for(arena_printf(&test_arena,
                                             "'resources': ['cpu'], 'flavors': [%s], "
                                             "'queues': [{'name': 'root', 'cohort': true}%s]",
                                             text_string(&flavors) + 1, text_string(&queues))),
                    "pass the limit of 8000000");
}

Test(validation, running_out_of_memory_is_an_error_and_no_crash)
{
    struct text cluster = {.arena = &test_arena};
    struct arena small = {.limit = 100000};
    struct engine_output output;

    text_add(&cluster, FLAVOR("default") QUEUE("a", "4", ""));
    for (int i = 0; i < 1000; i++)
        text_printf(&cluster, PENDING("w%d", "a", "1", "0"), i, i);

    const struct engine_input input = {snapshot_of(text_string(&cluster))};
    cr_expect_eq(engine_decide(&small, &input, &output, NULL), BERTH_RESOURCE_EXHAUSTED);
    arena_free(&small);
}
