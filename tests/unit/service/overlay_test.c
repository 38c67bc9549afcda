#include "replay/overlay.h"

#include "engine/engine.h"
#include "model/declaration.h"
#include "reading/clusters.h"

SUITE(overlay);

#define KUEUE_OBJECT(kind, metadata, spec) OBJECT("kueue.x-k8s.io/v1beta2", kind, metadata, spec)
#define FLAVOR(name) KUEUE_OBJECT("ResourceFlavor", "name: " name, "")
#define QUOTA(flavor, cpu)                                                                  \
    "resourceGroups: [{coveredResources: [cpu], flavors: [{name: " flavor ", resources: [{" \
    "name: cpu, nominalQuota: " cpu "}]}]}]"
#define CLUSTER_QUEUE(name, spec) KUEUE_OBJECT("ClusterQueue", "name: " name, spec)

enum {
    NOW_MS = 60000,
    SEEDS = 40,
};

static int try_laying(const char *text, struct cluster_state *state, struct overlay_effect *effect,
                      struct berth_error *err)
{
    struct reader *reader;
    struct overlay overlay;

    cr_assert_eq(reader_create_with(&(struct reader_options){.is_fragment = true}, &reader, err),
                 BERTH_OK);
    cr_assert_eq(reader_add_text(reader, "with.yaml", text, strlen(text), err), BERTH_OK, "%s",
                 err->message);

    int status = overlay_read(&test_arena, reader, &overlay, err);
    if (status == BERTH_OK)
        status = overlay_lay(&test_arena, &overlay, state, effect, err);
    if (status == BERTH_OK)
        state->snapshot = pb_copy(&test_arena, &state->snapshot->base);
    reader_destroy(reader);
    return status;
}

static struct cluster_state laid_over(struct cluster_state state, const char *text)
{
    struct berth_error err = {0};
    const pb_snapshot *ground = state.snapshot;
    const char *before = shown(ground);

    cr_assert_eq(try_laying(text, &state, NULL, &err), BERTH_OK, "%s", err.message);
    cr_assert_str_eq(shown(ground), before, "the recorded snapshot must stay as it is");
    return state;
}

static const pb_snapshot *laid(const char *ground, const char *text)
{
    return laid_over((struct cluster_state){snapshot_of(ground)}, text).snapshot;
}

static const pb_queue *queue_named(const pb_snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->n_queues; i++) {
        if (text_equal(snapshot->queues[i]->name, name))
            return snapshot->queues[i];
    }
    cr_assert_fail("there is no queue %s", name);
    return NULL;
}

static int64_t nominal_of(const pb_snapshot *snapshot, const char *name)
{
    return queue_named(snapshot, name)->resource_groups[0]->quotas[0]->nominal;
}

Test(overlay, a_queue_alone_keeps_the_flavor_and_cohort_of_the_snapshot)
{
    struct cluster_state state = {
        snapshot_of(FLAVOR("spot") KUEUE_OBJECT("Cohort", "name: all", QUOTA("spot", "5"))
                        CLUSTER_QUEUE("a", "cohortName: all, " QUOTA("spot", "1")))};
    struct overlay_effect effect;
    struct berth_error err;

    cr_assert_eq(try_laying(CLUSTER_QUEUE("a", "cohortName: all, " QUOTA("spot", "2"))
                                CLUSTER_QUEUE("b", "cohortName: all"),
                            &state, &effect, &err),
                 BERTH_OK);
    cr_expect_eq(nominal_of(state.snapshot, "a"), 2000);
    cr_expect_eq(nominal_of(state.snapshot, "all"), 5000);
    cr_expect_not(state.snapshot->flavors[0]->missing);
    cr_expect_eq(effect.replaced, 1);
    cr_expect_eq(effect.added, 1);
}

Test(overlay, a_namespace_loses_its_labels_only_if_it_is_defined)
{
    const char *ground = OBJECT("v1", "Namespace", "name: ml, labels: {team: red}", "");

    expect_contains(shown(laid(ground, KUEUE_OBJECT("LocalQueue", "name: q, namespace: ml",
                                                    "clusterQueue: a"))),
                    "'red'");
    cr_expect_null(strstr(shown(laid(ground, OBJECT("v1", "Namespace", "name: ml", ""))), "'red'"));
}

Test(overlay, volcanos_built_in_queues_do_not_reset_the_clusters)
{
    const pb_snapshot *snapshot = laid(VOLCANO_QUEUE("name: default", "weight: 7"),
                                       VOLCANO_QUEUE("name: research", "weight: 2"));

    cr_expect_eq(queue_named(snapshot, "default")->weight, 7);
    cr_expect_eq(queue_named(snapshot, "research")->weight, 2);
}

Test(overlay, manifests_with_nothing_for_a_snapshot_are_refused)
{
    struct cluster_state state = {snapshot_of(FLAVOR("spot"))};
    struct berth_error err;

    cr_assert_eq(try_laying(CLASS("high", "value: 9"), &state, NULL, &err), BERTH_INVALID_ARGUMENT);
    expect_contains(err.message, "it has no queue");
}

/* Shared quota */

static struct cluster_state sharing(const char *pool, const char *declared)
{
    pb_ledger_view *view = PB_NEW(&test_arena, ledger_view);

    view->shared = PB_NEW(&test_arena, shared_view);
    cr_assert_eq(
        declaration_extract(&test_arena, snapshot_of(declared), &view->shared->declaration, NULL),
        BERTH_OK);
    return (struct cluster_state){snapshot_of(pool), view};
}

Test(overlay, only_declared_queues_reach_the_declaration)
{
    const char *queue = FLAVOR("spot") CLUSTER_QUEUE("a", QUOTA("spot", "1"));
    const struct cluster_state recorded = sharing(queue, queue);
    const struct cluster_state state = laid_over(
        recorded, CLUSTER_QUEUE("a", QUOTA("spot", "3")) CLUSTER_QUEUE("own", "cohortName: c"));

    cr_expect_eq(nominal_of(state.view->shared->declaration, "a"), 3000);
    cr_expect_eq(state.view->shared->declaration->n_queues, 1);
    cr_expect_eq(nominal_of(recorded.view->shared->declaration, "a"), 1000);
}

Test(overlay, a_pool_with_no_flavor_of_its_own_keeps_the_declared_ones)
{
    const char *queue = CLUSTER_QUEUE("a", QUOTA("spot", "1"));
    const struct cluster_state state =
        laid_over(sharing(queue, FORMAT("%s%s", queue, FLAVOR("spot"))), FLAVOR("other"));
    struct merger merger;

    cr_assert_eq(declaration_merge(&test_arena, state.view->shared->declaration, state.snapshot,
                                   &merger, NULL),
                 BERTH_OK);
    cr_expect_eq(merger.foreign_flavors.list.count, 0);
}

#define DESERVING(name, cpu) VOLCANO_QUEUE("name: " name, "deserved: {cpu: " cpu "}")

Test(overlay, shared_twins_are_replaced_together_or_not_at_all)
{
    const char *both = DESERVING("a", "1") DESERVING("b", "1");
    struct cluster_state state = sharing(both, both);
    const struct cluster_state changed = laid_over(state, DESERVING("a", "4") DESERVING("b", "1"));
    struct berth_error err;

    cr_expect_eq(nominal_of(changed.view->shared->declaration, "a"), 4000);
    cr_assert_eq(try_laying(DESERVING("a", "4"), &state, NULL, &err), BERTH_INVALID_ARGUMENT);
    expect_contains(err.message, "the queue a shares its quota with b");
}

/* Random clusters, whose objects are dealt out to a snapshot and an overlay */

struct deal {
    uint64_t seed;
    struct text whole;
    struct text ground;
    struct text overlay;
};

/* Draws an object, whose name depends on the number alone. */
typedef const char *maker(uint64_t *seed, uint32_t number);

/* An object is in the snapshot, or in the overlay, or in both: the snapshot then has another of
 * its name. */
static void deal_out(struct deal *deal, maker *make, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const char *object = make(&deal->seed, i);
        const uint32_t way = random_below(&deal->seed, 3);

        text_add(&deal->whole, object);
        text_add(way == 0 ? &deal->ground : &deal->overlay, object);
        if (way == 2)
            text_add(&deal->ground, make(&deal->seed, i));
    }
}

/* Arguments are evaluated in no fixed order, so each maker draws its numbers first. */
struct draws {
    uint32_t of[4];
};

static struct draws draw(uint64_t *seed, struct draws bounds)
{
    for (size_t i = 0; i < COUNT_OF(bounds.of) && bounds.of[i] > 0; i++)
        bounds.of[i] = random_below(seed, bounds.of[i]);
    return bounds;
}

#define DRAW(...) draw(seed, (struct draws){{__VA_ARGS__}})

static const char *any_namespace(uint64_t *seed, uint32_t number)
{
    return FORMAT(OBJECT("v1", "Namespace", "name: ns%u, labels: {tier: t%u}", ""), number,
                  random_below(seed, 4));
}

static const char *any_node(uint64_t *seed, uint32_t number)
{
    const struct draws d = DRAW(2, 6, 3);

    return FORMAT(NODE("name: n%u, labels: {zone: z%u}", "") "status: {allocatable: {pods: 20, "
                                                             "cpu: %u, acme.io/r%u: 4}}\n",
                  number, d.of[0], 2 + d.of[1], d.of[2]);
}

static const char *any_flavor(uint64_t *seed, uint32_t number)
{
    return FORMAT(KUEUE_OBJECT("ResourceFlavor", "name: f%u", "nodeLabels: {zone: z%u}"), number,
                  random_below(seed, 2));
}

static const char *any_cohort(uint64_t *seed, uint32_t number)
{
    const struct draws d = DRAW(2, 4);

    return FORMAT(KUEUE_OBJECT("Cohort", "name: c%u", "parentName: c%u, " QUOTA("f%u", "%u")),
                  number, number + 1, d.of[0], d.of[1]);
}

static const char *any_cluster_queue(uint64_t *seed, uint32_t number)
{
    const struct draws d = DRAW(2, 2, 8);

    return FORMAT(CLUSTER_QUEUE("q%u", "namespaceSelector: {matchExpressions: [{key: tier, "
                                       "operator: In, values: [t0, t1, t2]}]}, preemption: "
                                       "{withinClusterQueue: LowerPriority, reclaimWithinCohort: "
                                       "Any}, cohortName: c%u, " QUOTA("f%u", "%u")),
                  number, d.of[0], d.of[1], d.of[2]);
}

static const char *any_local_queue(uint64_t *seed, uint32_t number)
{
    return FORMAT(KUEUE_OBJECT("LocalQueue", "name: main, namespace: ns%u", "clusterQueue: q%u"),
                  number, random_below(seed, 3));
}

static const char *any_workload(uint64_t *seed, uint32_t number)
{
    const struct draws d = DRAW(3, 3, 3, 2);
    const char *workload =
        FORMAT(KUEUE_OBJECT("Workload", "name: w%u, namespace: ns%u, " AT_SECOND("%u"),
                            "queueName: main, priority: %u, podSets: [{count: %u, template: {spec: "
                            "{" REQUESTS("cpu: 1") "}}}]"),
               number, number % 3, number, d.of[0], 1 + d.of[1]);

    if (number > 2)
        return workload;
    return FORMAT("%sstatus: {conditions: [{type: QuotaReserved, status: 'True'}], admission: "
                  "{clusterQueue: q%u, podSetAssignments: [{name: main, flavors: {cpu: f%u}, "
                  "resourceUsage: {cpu: %u}}]}}\n",
                  workload, d.of[2], d.of[3], 1 + d.of[1]);
}

static const char *any_volcano_queue(uint64_t *seed, uint32_t number)
{
    const struct draws d = DRAW(3, 9);

    return FORMAT(VOLCANO_QUEUE("name: %s", "weight: %u, capability: {cpu: %u}"),
                  number == 0 ? "default" : "q1", 1 + d.of[0], 1 + d.of[1]);
}

static const char *any_volcano_group(uint64_t *seed, uint32_t number)
{
    const struct draws d = DRAW(3, 2);

    return FORMAT(VOLCANO_GROUP("name: g%u, namespace: ns0, " AT_SECOND("%u"),
                                "minMember: %u, queue: %s, minResources: {cpu: 2}"),
                  number, number, 1 + d.of[0], d.of[1] == 0 ? "default" : "q1");
}

static const char *any_pod(uint64_t *seed, uint32_t number, const char *scheduler,
                           const char *group_key)
{
    const struct draws d = DRAW(2, 3, 3, 3);
    const char *node = number < 3 ? FORMAT("nodeName: n%u, ", d.of[3]) : "";

    return FORMAT(POD("name: p%u, namespace: ns0, labels: {app: a%u}, annotations: {%s: g%u}",
                      "schedulerName: %s, %s" REQUESTS("cpu: %u, acme.io/r%u: %u")),
                  number, d.of[0], group_key, number % 4, scheduler, node, 1 + d.of[0], d.of[1],
                  d.of[2] / 2);
}

static const char *any_volcano_pod(uint64_t *seed, uint32_t number)
{
    return any_pod(seed, number, "volcano", "scheduling.k8s.io/group-name");
}

static const char *any_budget(uint64_t *seed, uint32_t number)
{
    return FORMAT(OBJECT("policy/v1", "PodDisruptionBudget", "name: b, namespace: ns%u",
                         "selector: {matchLabels: {app: a0}}") "status: {disruptionsAllowed: %u}\n",
                  number, random_below(seed, 2));
}

static const char *any_namespace_quota(uint64_t *seed, uint32_t number)
{
    const uint32_t cpu = random_below(seed, 9);

    return FORMAT(OBJECT("v1", "ResourceQuota", "name: r, namespace: ns%u",
                         "hard: {cpu: %u}") "status: {hard: {cpu: %u}}\n",
                  number, cpu, cpu);
}

static const char *any_kai_queue(uint64_t *seed, uint32_t number)
{
    const struct draws d = DRAW(4, 8);

    return FORMAT(KAI_QUEUE("name: q%u", "%sresources: {cpu: {quota: %u000, limit: %u000}, gpu: "
                                         "{limit: -1}, memory: {limit: -1}}"),
                  number, number > 0 ? "parentQueue: q0, " : "", d.of[0], 4 + d.of[1]);
}

static const char *any_kai_group(uint64_t *seed, uint32_t number)
{
    const struct draws d = DRAW(3, 2);

    return FORMAT(
        KAI_GROUP("name: g%u, namespace: ns0, " AT_SECOND("%u"), "minMember: %u, queue: q%u"),
        number, number, 1 + d.of[0], 1 + d.of[1]);
}

static const char *any_kai_pod(uint64_t *seed, uint32_t number)
{
    return any_pod(seed, number, "kai-scheduler", "pod-group-name");
}

static const char *any_subtree(uint64_t *seed, uint32_t number)
{
    return FORMAT(
        OBJECT("quota.codeflare.dev/v1alpha1", "QuotaSubtree", "name: s%u, labels: {tree: t}",
               "%schildren: [{name: q%u, quotas: {hardLimit: true, requests: {cpu: %u}}}]"),
        number, number > 0 ? "parent: q0, " : "", number, 2 + random_below(seed, 6));
}

static const char *any_wrapper(uint64_t *seed, uint32_t number)
{
    const struct draws d = DRAW(2, 3);

    return FORMAT(OBJECT("workload.codeflare.dev/v1beta1", "AppWrapper",
                         "name: w%u, namespace: ns0, labels: {t: q%u}, " AT_SECOND("%u"),
                         "resources: {GenericItems: [{custompodresources: [{replicas: 1, requests: "
                         "{cpu: %u}}]}]}"),
                  number, 1 + d.of[0], number, 1 + d.of[1]);
}

/* Without warnings, which tell of reading each part alone. */
static const char *answer_to(const pb_snapshot *snapshot, const char *profile)
{
    pb_policy *policy = PB_NEW(&test_arena, policy);
    struct engine_output output;
    struct berth_error err;

    policy->profile = pb_string(profile);
    cr_assert_eq(engine_decide(&test_arena, &(struct engine_input){snapshot, policy, NULL, NOW_MS},
                               &output, &err),
                 BERTH_OK, "%s", err.message);
    output.decisions->n_warnings = 0;
    return shown(output.decisions);
}

struct stock {
    maker *make;
    uint32_t count;
};

static void expect_same_as_reading_together(const char *own_profile, const struct stock *stocks)
{
    size_t admitting = 0;
    size_t changed = 0;

    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const struct text empty = {.arena = &test_arena};
        struct deal deal = {seed, empty, empty, empty};

        for (const struct stock *stock = stocks; stock->make != NULL; stock++)
            deal_out(&deal, stock->make, stock->count);

        const pb_snapshot *whole = snapshot_of(text_string(&deal.whole));
        const pb_snapshot *parts = laid(text_string(&deal.ground), text_string(&deal.overlay));
        const char *answer = answer_to(whole, own_profile);
        cr_assert_str_eq(answer_to(parts, own_profile), answer, "seed %d", (int)seed);
        cr_assert_str_eq(answer_to(parts, "berth"), answer_to(whole, "berth"), "seed %d",
                         (int)seed);
        cr_assert_eq(parts->n_pods, whole->n_pods);
        cr_assert_eq(parts->n_disruption_budgets, whole->n_disruption_budgets);
        cr_assert_eq(parts->n_namespace_quotas, whole->n_namespace_quotas);
        admitting += strstr(answer, "VERDICT_ADMIT") != NULL;
        changed +=
            !text_equal(answer, answer_to(snapshot_of(text_string(&deal.ground)), own_profile));
        arena_free(&test_arena);
    }
    cr_expect_gt(admitting, SEEDS / 2, "only %zu clusters admit anything", admitting);
    cr_expect_gt(changed, SEEDS / 2, "only %zu overlays change anything", changed);
}

Test(overlay, kueues_objects_decide_as_if_read_together)
{
    expect_same_as_reading_together("kueue", (const struct stock[]){{any_namespace, 3},
                                                                    {any_flavor, 2},
                                                                    {any_cohort, 2},
                                                                    {any_cluster_queue, 3},
                                                                    {any_local_queue, 3},
                                                                    {any_workload, 9},
                                                                    {any_node, 3},
                                                                    {0}});
}

Test(overlay, volcanos_objects_decide_as_if_read_together)
{
    expect_same_as_reading_together("volcano", (const struct stock[]){{any_volcano_queue, 2},
                                                                      {any_volcano_group, 4},
                                                                      {any_volcano_pod, 12},
                                                                      {any_node, 3},
                                                                      {any_budget, 2},
                                                                      {any_namespace_quota, 2},
                                                                      {0}});
}

Test(overlay, kais_objects_decide_as_if_read_together)
{
    expect_same_as_reading_together(
        "kai", (const struct stock[]){
                   {any_kai_queue, 3}, {any_kai_group, 4}, {any_kai_pod, 12}, {any_node, 3}, {0}});
}

Test(overlay, mcads_objects_decide_as_if_read_together)
{
    expect_same_as_reading_together(
        "mcad", (const struct stock[]){{any_subtree, 3}, {any_wrapper, 6}, {0}});
}
