#include "replay/simulate/own_queues.h"

#include <math.h>

#include "base/amount.h"
#include "base/text.h"
#include "forest/forest.h"
#include "model/labels.h"

/* Flavors are added up. */
static void describe_kueue(const struct trace *trace, const pb_queue *spec,
                           struct trace_queue *queue)
{
    bool is_unlimited[AXIS_COUNT] = {0};

    for (size_t g = 0; g < spec->n_resource_groups; g++) {
        for (size_t i = 0; i < spec->resource_groups[g]->n_quotas; i++) {
            const pb_quota *quota = spec->resource_groups[g]->quotas[i];
            const enum axis axis = axis_of(names_text(&trace->resources, quota->resource));
            if (axis == AXIS_COUNT)
                continue;

            const int64_t most =
                amount_add(quota->nominal, PB_HAS(spec, parent) ? quota->borrowing_limit : 0);
            queue->quota.of[axis] = amount_add(amount_max(queue->quota.of[axis], 0),
                                               amount_multiply(quota->nominal, axis_scale(axis)));
            queue->limit.of[axis] = amount_add(amount_max(queue->limit.of[axis], 0),
                                               amount_multiply(most, axis_scale(axis)));
            is_unlimited[axis] |= PB_HAS(spec, parent) && !PB_HAS(quota, borrowing_limit);
        }
    }
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        if (is_unlimited[axis])
            queue->limit.of[axis] = UNSTATED;
    }
}

static void take_positive(struct demand *into, struct demand stated)
{
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        if (stated.of[axis] > 0)
            into->of[axis] = stated.of[axis];
    }
}

static void describe_volcano(const struct trace *trace, const pb_allotment *allotment,
                             struct trace_queue *queue)
{
    take_positive(&queue->quota, trace_demand_of(trace, allotment->guarantee));
    take_positive(&queue->quota, trace_demand_of(trace, allotment->deserved));
    take_positive(&queue->limit, trace_demand_of(trace, allotment->capability));
}

static int64_t bound_of(double stated, enum axis axis)
{
    const double most = 1e18;

    return stated < 0 ? UNSTATED : llround(fmin(stated * (double)axis_scale(axis), most));
}

static void describe_kai(const pb_terms *terms, struct trace_queue *queue)
{
    const pb_resource_terms *by_axis[AXIS_COUNT] = {terms->cpu, terms->memory, terms->gpu};

    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        queue->quota.of[axis] = by_axis[axis] != NULL ? bound_of(by_axis[axis]->quota, axis) : 0;
        queue->limit.of[axis] = by_axis[axis] != NULL ? bound_of(by_axis[axis]->limit, axis) : 0;
    }
    queue->weight = terms->gpu != NULL ? fmax(terms->gpu->weight, 0) : 0;
}

static const char *dialect_of(const pb_queue *spec)
{
    if (spec->allotment != NULL)
        return "volcano";
    return spec->terms != NULL ? "kai" : "kueue";
}

static void describe_queues(struct trace *trace)
{
    const pb_snapshot *manifests = trace->manifests;
    bool *is_parent = ARENA_ARRAY(trace->arena, bool, manifests->n_queues);

    for (size_t i = 0; i < manifests->n_queues; i++) {
        if (PB_HAS(manifests->queues[i], parent))
            is_parent[manifests->queues[i]->parent] = true;
    }
    for (uint32_t i = 0; i < manifests->n_queues; i++) {
        const pb_queue *spec = manifests->queues[i];
        if (is_parent[i] || spec->cohort || spec->missing ||
            !text_equal(dialect_of(spec), trace->dialect))
            continue;

        struct trace_queue *queue = trace_queue_named(trace, spec->name);
        queue->own = i;
        if (PB_HAS(spec, weight))
            queue->weight = spec->weight;
        if (spec->allotment != NULL)
            describe_volcano(trace, spec->allotment, queue);
        else if (spec->terms != NULL)
            describe_kai(spec->terms, queue);
        else
            describe_kueue(trace, spec, queue);
    }
}

/* Only the first tree, by name. */
static void describe_forest(struct trace *trace)
{
    const pb_snapshot *manifests = trace->manifests;
    struct names parents = {.arena = trace->arena};
    uint32_t count = 0;

    while (count < manifests->n_forest &&
           text_equal(manifests->forest[count]->tree, manifests->forest[0]->tree))
        names_intern(&parents, manifests->forest[count++]->parent, NULL);
    for (uint32_t i = 0; i < count; i++) {
        const pb_forest_node *node = manifests->forest[i];
        if (names_find(&parents, node->name) != NO_NAME)
            continue;

        const struct forest_amounts quota = forest_amounts_of(node->quota);
        struct trace_queue *queue = trace_queue_named(trace, node->name);
        queue->own = i;
        queue->quota = (struct demand){{quota.of[FOREST_CPU], quota.of[FOREST_MEMORY],
                                        amount_multiply(quota.of[FOREST_GPU], THOUSANDTHS)}};
        if (node->hard)
            queue->limit = queue->quota;
    }
}

void own_queues_describe(struct trace *trace)
{
    if (text_equal(trace->dialect, FOREST_DIALECT))
        describe_forest(trace);
    else
        describe_queues(trace);
    trace->queues_are_declared = trace->queues.count > 0;
}

/* NULL if it names none. */
static const char *queue_name_of(const pb_snapshot *manifests, const pb_workload *workload)
{
    const pb_wrapper *wrapper = forest_wrapper_of(workload);

    if (wrapper != NULL && manifests->n_forest > 0) {
        const char *leaf =
            labels_get(wrapper->labels, wrapper->n_labels, manifests->forest[0]->tree);

        return leaf != NULL ? leaf : FOREST_DEFAULT_LEAF;
    }
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE)
        return manifests->queues[workload->queue]->name;
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE &&
        !manifests->local_queues[workload->local_queue]->missing)
        return manifests->queues[manifests->local_queues[workload->local_queue]->queue]->name;
    return workload->admission != NULL ? manifests->queues[workload->admission->queue]->name : NULL;
}

int32_t own_queue_of(struct trace *trace, const pb_workload *workload)
{
    if (text_equal(trace->dialect, "godel")) /* which has no queues */
        trace_queue_named(trace, DEFAULT_QUEUE);

    const char *name = text_equal(trace->dialect, "godel")
                           ? DEFAULT_QUEUE
                           : queue_name_of(trace->manifests, workload);
    const uint32_t number = name != NULL ? names_find(&trace->queue_names, name) : NO_NAME;
    return number != NO_NAME ? (int32_t)number : NO_QUEUE;
}
