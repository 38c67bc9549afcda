/* The twins of the other systems' queues. */
#include "clusters.h"
#include "model/build.h"
#include "model/common_tree.h"
#include "model/declaration.h"
#include "model/quota.h"

READING_SUITE(common_tree);

#define GPU "nvidia.com/gpu"
#define GPU_NODE(gpus) NODE("name: n", "") "status: {allocatable: {pods: 9, " GPU ": " gpus "}}\n"
#define VOLCANO(name, spec) VOLCANO_QUEUE("name: " name, spec)
#define DESERVES(gpus) "deserved: {" GPU ": " gpus "}, "
#define AT_MOST(gpus) "capability: {" GPU ": " gpus "}, "
#define KEEPS(gpus) "guarantee: {resource: {" GPU ": " gpus "}}, "
#define KAI(name, parent, gpu)        \
    KAI_QUEUE("name: " name,          \
              "parentQueue: '" parent \
              "', resources: {cpu: {quota: -1, limit: -1}, memory: {limit: -1}, gpu: {" gpu "}}")
#define SUBTREE(name, tree, parent, children)              \
    OBJECT("quota.codeflare.dev/v1alpha1", "QuotaSubtree", \
           "name: " name ", labels: {tree: " tree "}",     \
           "parent: '" parent "', children: [" children "]")
#define CHILD(name, hard, gpus) \
    "{name: " name ", quotas: {hardLimit: " hard ", requests: {" GPU ": " gpus "}}},"
#define CLUSTER_QUEUE(name, spec) \
    KUEUE("ClusterQueue") "metadata: {name: " name "}\nspec: {" spec "}\n"

static pb_snapshot *grown(const char *text)
{
    pb_snapshot *snapshot = common_tree_add(&test_arena, snapshot_of(text));
    struct berth_error err = {0};

    cr_assert_eq(snapshot_validate(&test_arena, snapshot, &err), BERTH_OK, "%s", err.message);
    return snapshot;
}

static void add_quota(struct text *text, const pb_quota *quota)
{
    text_printf(text, "=%lld", (long long)quota->nominal);
    if (PB_HAS(quota, borrowing_limit))
        text_printf(text, "+%lld", (long long)quota->borrowing_limit);
    if (PB_HAS(quota, lending_limit))
        text_printf(text, "-%lld", (long long)quota->lending_limit);
}

/* "PARENT/NAME=NOMINAL+BORROWING-LENDING" for each cohort and queue for pod sets. */
static const char *tree_shown(const pb_snapshot *snapshot, const char *resource)
{
    struct text text = {.arena = &test_arena};

    for (size_t i = 0; i < snapshot->n_queues; i++) {
        const pb_queue *queue = snapshot->queues[i];
        if (queue_is_for_groups(queue))
            continue;

        text_printf(&text, "%s%s/%s", text.length > 0 ? " " : "",
                    PB_HAS(queue, parent) ? snapshot->queues[queue->parent]->name : "",
                    queue->name);
        for (size_t k = 0; queue->n_resource_groups > 0 && k < queue->resource_groups[0]->n_quotas;
             k++) {
            const pb_quota *quota = queue->resource_groups[0]->quotas[k];

            if (text_equal(snapshot->resources[quota->resource], resource))
                add_quota(&text, quota);
        }
    }
    return text_string(&text);
}

static void expect_trees(const char *const (*cases)[2], size_t count, const char *resource)
{
    for (size_t i = 0; i < count; i++)
        expect_text(tree_shown(grown(cases[i][0]), resource), cases[i][1], cases[i][0]);
}

Test(common_tree, volcano)
{
    static const char *const cases[][2] = {
        {GPU_NODE("9") VOLCANO("a", "weight: 3") VOLCANO("b", ""),
         "/root=1 root/a=6 root/b=2 root/default=0"},
        {GPU_NODE("8") VOLCANO("a", "") VOLCANO_POD("name: p", ""),
         "/root=0 root/a=4 root/default=4"},
        {GPU_NODE("8") VOLCANO("a", DESERVES("2") AT_MOST("5")) VOLCANO("b", ""),
         "/root=0 root/a=2+3 root/b=6 root/default=0"},
        {GPU_NODE("8") VOLCANO("a", KEEPS("6")) VOLCANO("b", KEEPS("1")),
         "/root=0 root/a=6-0 root/b=2-1 root/default=0"},
        {GPU_NODE("8") VOLCANO("a", AT_MOST("1")) VOLCANO("b", ""),
         "/root=3 root/a=1+0 root/b=4 root/default=0"},
        {GPU_NODE("16") VOLCANO("p", DESERVES("8") AT_MOST("10") KEEPS("5"))
             VOLCANO("a", "parent: p, " DESERVES("3") KEEPS("2")),
         "/root=8 root/default=0 root/p=5+2-3 p/a=3-1"},
        {GPU_NODE("16") VOLCANO("p", AT_MOST("6")) VOLCANO("a", "parent: p, " DESERVES("8"))
             VOLCANO("b", "parent: p, " DESERVES("4")),
         "/root=10 root/default=0 root/p=0+0 p/a=4 p/b=2"},
        {VOLCANO("a", DESERVES("2")) VOLCANO("b", ""),
         "/root=99999999999999998 root/a=2 root/b=0 root/default=0"},
        {VOLCANO("root", AT_MOST("8")) VOLCANO("a", DESERVES("2")),
         "/root=6 root/a=2 root/default=0"},
        {GPU_NODE("8") VOLCANO("a", "parent: absent"), "/root=0 root/a=8 root/default=0"},
    };

    expect_trees(cases, COUNT_OF(cases), GPU);
}

Test(common_tree, kai)
{
    static const char *const cases[][2] = {
        {GPU_NODE("8") KAI("d", "", "quota: 4, limit: 6") KAI("a", "d", "quota: 1.5, limit: -1"),
         "/kai-root=4000 kai-root/d=2500+2000 d/a=1500"},
        {GPU_NODE("8") KAI("a", "", "quota: 2"), "/kai-root=8000 kai-root/a=0+0"},
        {GPU_NODE("8") KAI("a", "", "quota: -1, limit: -1"), "/kai-root=0 kai-root/a=8000"},
        {GPU_NODE("8") KAI("d", "", "limit: 6") KAI("a", "d", "quota: 2, limit: -1")
             KAI("b", "d", "quota: -1, limit: -1"),
         "/kai-root=2000 kai-root/d=0+0 d/a=2000 d/b=4000"},
        {KAI("a", "absent", "quota: 2, limit: -1"), ""},
    };

    expect_trees(cases, COUNT_OF(cases), "GPUs");
    expect_text(tree_shown(grown(cases[0][0]), "cpu"), "/kai-root kai-root/d d/a",
                "nobody rations cpu");
}

Test(common_tree, mcad)
{
    const pb_snapshot *snapshot =
        grown(SUBTREE("top", "t", "", CHILD("all", "false", "10"))
                  SUBTREE("teams", "t", "all", CHILD("a", "true", "3") CHILD("b", "false", "4"))
                      SUBTREE("other", "u", "", CHILD("c", "false", "1")));

    cr_expect_str_eq(tree_shown(snapshot, GPU), "/all=3 all/a=3+0 all/b=4");
    cr_expect_str_eq(warnings_shown(snapshot), "QuotaTreesIgnored");
}

Test(common_tree, what_has_the_name_already_stands_for_the_twin)
{
    static const char *const cases[][2] = {
        {GPU_NODE("8") VOLCANO("a", "") VOLCANO("b", "") CLUSTER_QUEUE("a", ""),
         "/a /root=0 root/b=8 root/default=0"},
        {GPU_NODE("8") VOLCANO("a", "") KUEUE("Cohort") "metadata: {name: root}\n",
         "/root root/a=8 root/default=0"},
        {GPU_NODE("8") VOLCANO("a", "")
             KUEUE("LocalQueue") "metadata: {name: l}\nspec: {clusterQueue: a}\n",
         "root/a=8 /root=0 root/default=0"},
        {GPU_NODE("8") VOLCANO("p", "") VOLCANO("a", "parent: p")
             KUEUE("Cohort") "metadata: {name: root}\nspec: {parentName: p}\n",
         "/p p/root root/default=0 p/a=8"},
    };

    expect_trees(cases, COUNT_OF(cases), GPU);
}

Test(common_tree, a_twin_is_run_like_this)
{
    const pb_snapshot *snapshot =
        grown(VOLCANO("p", "") "status: {state: Closed}\n" VOLCANO("a", "parent: p, weight: 3"));

    cr_expect_str_eq(shown(snapshot->queues[snapshot->n_queues - 1]),
                     "{'name':'a','parent':6,'weight':3,'stopped':true,'namespaceSelector':{},"
                     "'preemptWithinQueue':'PREEMPTION_LOWER_PRIORITY',"
                     "'reclaimWithinCohort':'PREEMPTION_ANY'}");
    cr_expect_str_eq(shown(snapshot->flavors[0]), "{'name':'any-node'}");
}

Test(common_tree, nothing_is_added_twice_or_without_need)
{
    pb_snapshot *kueue = snapshot_of(CLUSTER_QUEUE("a", ""));
    pb_snapshot *once = grown(GPU_NODE("8") VOLCANO("a", ""));

    cr_expect_eq(common_tree_add(&test_arena, kueue), kueue);
    cr_expect_eq(common_tree_add(&test_arena, once), once);
}

enum {
    QUEUES = 7,
    UNLIMITED = 1000,
};

static void reverse_queues(pb_snapshot *snapshot)
{
    const size_t last = snapshot->n_queues - 1;
    pb_queue **reversed = ARENA_ARRAY(&test_arena, pb_queue *, snapshot->n_queues);

    for (size_t i = 0; i <= last; i++) {
        reversed[last - i] = snapshot->queues[i];
        reversed[last - i]->parent = (uint32_t)last - reversed[last - i]->parent;
    }
    snapshot->queues = reversed;
}

/* Each queue's parent comes before it; -1 is the root. */
static const char *random_queues(uint64_t *state, int *parents, int64_t *limits)
{
    struct text text = {.arena = &test_arena};

    text_add(&text, GPU_NODE("40"));
    for (int i = 0; i < QUEUES; i++) {
        const uint32_t deserved = random_below(state, 20);
        const uint32_t guarantee = random_below(state, 6);

        parents[i] = (int)random_below(state, (uint32_t)i + 1) - 1;
        limits[i] = random_below(state, 2) == 0 ? UNLIMITED : random_below(state, 20);
        text_printf(&text, VOLCANO("q%d", "parent: %s, %s" KEEPS("%u") AT_MOST("%d")), i,
                    parents[i] < 0 ? "root" : FORMAT("q%d", parents[i]),
                    deserved < 10 ? FORMAT(DESERVES("%u"), deserved) : "", guarantee,
                    (int)limits[i]);
    }
    return text_string(&text);
}

Test(common_tree, no_capability_can_be_passed_and_order_does_not_count)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        uint64_t state = seed;
        int parents[QUEUES];
        int64_t left[QUEUES];
        const char *text = random_queues(&state, parents, left);
        pb_snapshot *reversed = snapshot_of(text);
        struct berth_error err = {0};
        struct model *model;

        reverse_queues(reversed);
        expect_text(tree_shown(common_tree_add(&test_arena, reversed), GPU),
                    tree_shown(grown(text), GPU), text);
        cr_assert_eq(declaration_model(&test_arena, grown(text), &model, &err), BERTH_OK);
        for (int i = 0; i < QUEUES; i++) {
            struct queue *leaf = model_find_queue(model, FORMAT("q%d", i));
            if (leaf == NULL)
                continue;

            struct cell_amount all = {0, quota_available(leaf, 0)};
            quota_charge(leaf, &(struct usage){.items = &all, .count = 1}, CHARGE);
            for (int at = i; at >= 0; at = parents[at]) {
                left[at] -= all.amount;
                cr_assert_geq(left[at], 0, "q%d is passed in %s", at, text);
            }
        }
    }
}

/* Shared quota */

static pb_snapshot *declared(const char *text)
{
    struct berth_error err = {0};
    pb_snapshot *declaration;

    cr_assert_eq(declaration_extract(&test_arena, snapshot_of(text), &declaration, &err), BERTH_OK,
                 "%s", err.message);
    return declaration;
}

static struct merger merged(const char *declaration, const char *pool)
{
    struct berth_error err = {0};
    struct merger merger;

    cr_assert_eq(declaration_merge(&test_arena, declared(declaration), grown(pool), &merger, &err),
                 BERTH_OK, "%s", err.message);
    return merger;
}

#define SHARED VOLCANO("root", AT_MOST("10")) VOLCANO("a", DESERVES("4"))

Test(common_tree, only_what_is_written_is_declared)
{
    cr_expect_str_eq(tree_shown(declared(SHARED), GPU), "/root=6 root/a=4");
    cr_expect_str_eq(
        tree_shown(declared(VOLCANO("root", AT_MOST("3")) VOLCANO("default", AT_MOST("2"))), GPU),
        "/root=1 root/default=2+0");
    cr_expect_null(declared(VOLCANO_POD("name: p", "")));
    cr_expect_null(declared(SUBTREE("top", "t", "", CHILD("all", "false", "1"))));
}

Test(common_tree, a_twin_takes_the_declared_quota)
{
    const pb_snapshot *idle = merged(SHARED, GPU_NODE("8") VOLCANO("a", "")).snapshot;
    const pb_snapshot *busy = merged(SHARED, VOLCANO("a", "") VOLCANO_POD("name: p", "")).snapshot;

    expect_contains(tree_shown(idle, GPU), "/root=6 root/a=4 root (this pool)/default=0");
    cr_expect_str_eq(warnings_shown(idle), "");
    cr_expect_str_eq(warnings_shown(busy), "NotDeclared");
}

Test(common_tree, the_flavor_of_twins_is_no_hardware)
{
    const char *in_a100 = KUEUE("ResourceFlavor") "metadata: {name: a100}\n" CLUSTER_QUEUE(
        "a", "resourceGroups: [{coveredResources: [" GPU
             "], flavors: [{name: a100, resources: [{name: " GPU ", nominalQuota: 5}]}]}]");
    const struct merger of_twin = merged(in_a100, VOLCANO("a", ""));

    expect_contains(tree_shown(of_twin.snapshot, GPU), " /a=5");
    cr_expect_eq(of_twin.foreign_flavors.list.count, 0);
    cr_expect_eq(merged(SHARED, in_a100).foreign_flavors.list.count, 0);
}
