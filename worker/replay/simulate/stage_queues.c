/* A trace's queues as each system has them. Every queue may borrow what is idle, up to its limit,
 * and take back its quota as far as the profile lets it. */
#include <math.h>

#include "base/amount.h"
#include "base/text.h"
#include "forest/forest.h"
#include "replay/simulate/stage.h"

/* More than any cluster has of anything, and far from where sums saturate. */
#define PLENTY (INT64_C(1) << 52)

enum {
    KAI_DEFAULT_PRIORITY = 100
};

/* For systems that have no way to say "no bound". In the resource's own unit. */
static int64_t nominal_of(const struct trace_queue *queue, enum axis axis)
{
    if (queue->quota.of[axis] != UNSTATED)
        return queue->quota.of[axis] / axis_scale(axis);
    return queue->limit.of[axis] != UNSTATED ? queue->limit.of[axis] / axis_scale(axis) : PLENTY;
}

static int64_t nominal_of_all(const struct trace *trace, enum axis axis)
{
    int64_t sum = 0;

    VECTOR_EACH (queue, &trace->queues)
        sum = amount_add(sum, nominal_of(queue, axis));
    return sum;
}

/* What the nodes have beyond all quotas. */
static int64_t unclaimed(const struct trace *trace, enum axis axis)
{
    return amount_max(trace->capacity.of[axis] / axis_scale(axis) - nominal_of_all(trace, axis), 0);
}

static pb_queue *add_queue(struct arena *arena, pb_snapshot *scenery, const char *name)
{
    pb_queue *queue = scenery->queues[scenery->n_queues++] = PB_NEW(arena, queue);

    queue->name = pb_string(name);
    return queue;
}

/* Kueue: one flavor and one cohort */

/* For each resource that some pod asks for, its axis; AXIS_COUNT if it has no quota in the trace.
 */
struct coverage {
    VECTOR(uint32_t) resources;
    VECTOR(enum axis) axes;
};

/* With GPUs of several makers, the quota is on the first. */
static struct coverage coverage_of(struct arena *arena, const struct trace *trace)
{
    struct coverage coverage = {0};
    bool *is_asked = ARENA_ARRAY(arena, bool, trace->resources.list.count);
    bool is_taken[AXIS_COUNT + 1] = {0};

    VECTOR_EACH (shape, &trace->shapes) {
        for (size_t i = 0; i < shape->whole->n_resources; i++)
            is_asked[shape->whole->resources[i]] = true;
    }
    for (uint32_t i = 0; i < trace->resources.list.count; i++) {
        const enum axis axis = axis_of(names_text(&trace->resources, i));
        if (!is_asked[i])
            continue;

        VECTOR_PUSH(arena, &coverage.resources, i);
        VECTOR_PUSH(arena, &coverage.axes, is_taken[axis] ? AXIS_COUNT : axis);
        is_taken[axis] = true;
    }
    return coverage;
}

/* Returns its quotas, one for each of the resources, and all 0. */
static pb_quota **cover(struct arena *arena, pb_queue *queue, const struct coverage *coverage)
{
    pb_resource_group *group = PB_NEW(arena, resource_group);

    group->resources = coverage->resources.items;
    group->n_resources = group->n_quotas = coverage->resources.count;
    group->flavors = ARENA_NEW(arena, uint32_t);
    group->n_flavors = 1;
    group->quotas = ARENA_ARRAY(arena, pb_quota *, group->n_quotas);
    for (size_t i = 0; i < group->n_quotas; i++) {
        group->quotas[i] = PB_NEW(arena, quota);
        group->quotas[i]->resource = group->resources[i];
    }
    queue->resource_groups = arena_copy(arena, &group, sizeof group);
    queue->n_resource_groups = 1;
    return group->quotas;
}

static void write_cluster_queue(struct arena *arena, const struct trace_queue *from,
                                pb_queue *queue, const struct coverage *coverage)
{
    pb_quota **quotas = cover(arena, queue, coverage);

    PB_SET(queue, weight, from->weight);
    queue->namespace_selector = PB_NEW(arena, selector);
    queue->preempt_within_queue = PB_ENUM(PREEMPTION, LOWER_PRIORITY);
    queue->reclaim_within_cohort = PB_ENUM(PREEMPTION, ANY);
    for (size_t i = 0; i < coverage->axes.count; i++) {
        const enum axis axis = coverage->axes.items[i];

        quotas[i]->nominal = axis != AXIS_COUNT ? nominal_of(from, axis) : PLENTY;
        if (axis != AXIS_COUNT && from->limit.of[axis] != UNSTATED)
            PB_SET(quotas[i], borrowing_limit,
                   amount_max(from->limit.of[axis] / axis_scale(axis) - quotas[i]->nominal, 0));
    }
}

static void write_kueue(struct arena *arena, const struct trace *trace, pb_snapshot *scenery)
{
    const struct coverage coverage = coverage_of(arena, trace);
    pb_flavor *flavor = PB_NEW(arena, flavor);

    flavor->name = pb_string("default");
    scenery->flavors = arena_copy(arena, &flavor, sizeof flavor);
    scenery->n_flavors = 1;
    VECTOR_EACH (from, &trace->queues) {
        pb_queue *queue = add_queue(arena, scenery, from->name);

        PB_SET(queue, parent, (uint32_t)trace->queues.count);
        write_cluster_queue(arena, from, queue, &coverage);
    }

    pb_queue *cohort = add_queue(arena, scenery, STAGE_ROOT);
    pb_quota **quotas = cover(arena, cohort, &coverage);
    cohort->cohort = true;
    for (size_t i = 0; i < coverage.axes.count; i++) {
        if (coverage.axes.items[i] != AXIS_COUNT)
            quotas[i]->nominal = unclaimed(trace, coverage.axes.items[i]);
    }
}

/* Volcano, whose installed policy reads only weights: so those follow the quotas. */

static void write_volcano(struct arena *arena, const struct trace *trace, pb_snapshot *scenery)
{
    VECTOR_EACH (from, &trace->queues) {
        pb_queue *queue = add_queue(arena, scenery, from->name);

        PB_SET(queue, parent, (uint32_t)trace->queues.count);
        PB_SET(queue, weight,
               fmax(floor((double)from->quota.of[trace->main_axis] / THOUSANDTHS), 1));
        queue->allotment = PB_NEW(arena, allotment);
        queue->allotment->deserved = trace_amounts_of(arena, trace, from->quota);
        queue->allotment->capability = trace_amounts_of(arena, trace, from->limit);
    }

    const bool is_taken = names_find(&trace->queue_names, "root") != NO_NAME;
    pb_queue *root = add_queue(arena, scenery, is_taken ? STAGE_ROOT : "root");
    root->allotment = PB_NEW(arena, allotment);
    root->allotment->unreclaimable = true;
}

/* KAI */

static double bound_of(int64_t stated, enum axis axis)
{
    return stated != UNSTATED ? (double)stated / (double)axis_scale(axis) : -1;
}

static pb_resource_terms *terms_on(struct arena *arena, const struct trace_queue *from,
                                   enum axis axis)
{
    pb_resource_terms *terms = PB_NEW(arena, resource_terms);

    terms->quota = bound_of(from->quota.of[axis], axis);
    terms->limit = bound_of(from->limit.of[axis], axis);
    terms->weight = from->weight;
    return terms;
}

static void write_kai(struct arena *arena, const struct trace *trace, pb_snapshot *scenery)
{
    VECTOR_EACH (from, &trace->queues) {
        pb_terms *terms = add_queue(arena, scenery, from->name)->terms = PB_NEW(arena, terms);

        terms->cpu = terms_on(arena, from, AXIS_CPU);
        terms->memory = terms_on(arena, from, AXIS_MEMORY);
        terms->gpu = terms_on(arena, from, AXIS_GPU);
        terms->priority = KAI_DEFAULT_PRIORITY;
        terms->created_ms = trace->start_ms;
    }
}

/* MCAD, where a leaf borrows either freely or not at all */

static pb_forest_node *add_forest_node(struct arena *arena, pb_snapshot *scenery, const char *name,
                                       struct demand quota)
{
    pb_forest_node *node = scenery->forest[scenery->n_forest++] = PB_NEW(arena, forest_node);
    const struct forest_amounts amounts = {
        {quota.of[AXIS_CPU], quota.of[AXIS_MEMORY], quota.of[AXIS_GPU]}};

    node->tree = pb_string("queue");
    node->name = pb_string(name);
    node->quota = forest_amounts_message(arena, amounts);
    return node;
}

static void write_forest(struct arena *arena, const struct trace *trace, pb_snapshot *scenery)
{
    const enum axis main_axis = trace->main_axis;
    struct demand quota;

    scenery->forest = ARENA_ARRAY(arena, pb_forest_node *, trace->queues.count + 1);
    VECTOR_EACH (from, &trace->queues) {
        for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
            quota.of[axis] = nominal_of(from, axis);

        pb_forest_node *leaf = add_forest_node(arena, scenery, from->name, quota);
        leaf->parent = pb_string(STAGE_ROOT);
        leaf->hard = from->limit.of[main_axis] == from->quota.of[main_axis];
    }
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        quota.of[axis] = nominal_of_all(trace, axis) + unclaimed(trace, axis);
    add_forest_node(arena, scenery, STAGE_ROOT, quota)->hard = true;
}

void stage_write_queues(struct arena *arena, const struct stage *stage)
{
    pb_snapshot *scenery = stage->scenery;

    scenery->queues = ARENA_ARRAY(arena, pb_queue *, stage->trace->queues.count + 1);
    if (stage->form == FORM_WORKLOAD)
        write_kueue(arena, stage->trace, scenery);
    else if (stage->form == FORM_WRAPPER)
        write_forest(arena, stage->trace, scenery);
    else if (text_equal(stage->dialect, "volcano"))
        write_volcano(arena, stage->trace, scenery);
    else if (text_equal(stage->dialect, "kai"))
        write_kai(arena, stage->trace, scenery);
}
