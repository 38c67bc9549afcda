/* What a group's pods ask of quota. Their own systems limit only the resources that a queue names,
 * where Kueue refuses all others, so those are left out. */
#include <math.h>

#include "base/amount.h"
#include "base/text.h"
#include "model/gpus.h"
#include "model/labels.h"
#include "model/lowering.h"

static int64_t requested(const pb_pod_shape *shape, uint32_t resource)
{
    for (size_t i = 0; i < shape->n_resources; i++) {
        if (shape->resources[i] == resource)
            return shape->amounts[i];
    }
    return 0;
}

/* A share in MiB counts as on the smallest GPU, since quota is granted before a node is known. */
static int64_t gpu_thousandths_of(const struct lowering *lowering, const pb_pod_shape *shape)
{
    const pb_gpu_share *share = shape->gpu_share;
    int64_t whole = 0;

    if (share != NULL && share->fraction > 0)
        return gpu_fraction_thousandths(share->fraction) * share->gpu_count;
    if (share != NULL) {
        const double fraction =
            (double)share->memory_mib / (double)amount_max(lowering->least_gpu_memory_mib, 1);

        return gpu_fraction_thousandths(fmin(fraction, 1)) * share->gpu_count;
    }
    for (size_t i = 0; i < shape->n_resources; i++) {
        if (resource_is_gpu(lowering->source->resources[shape->resources[i]]))
            whole = amount_add(whole, shape->amounts[i]);
    }
    return amount_multiply(whole, WHOLE_GPU);
}

static int64_t quota_amount(const struct lowering *lowering, const pb_pod_shape *shape,
                            uint32_t resource)
{
    const char *name = lowering->source->resources[resource];

    if (text_equal(name, cost_resource_name(COST_GPU)))
        return gpu_thousandths_of(lowering, shape);
    if (text_equal(name, "pods"))
        return 1;
    if (shape->gpu_share != NULL && text_equal(name, "nvidia.com/gpu")) /* it has no fractions */
        return (gpu_thousandths_of(lowering, shape) + WHOLE_GPU - 1) / WHOLE_GPU;
    return requested(shape, resource);
}

static pb_pod_shape *quota_shape_of(const struct lowering *lowering, const pb_pod_shape *real,
                                    const pb_queue *queue)
{
    pb_pod_shape *shape = arena_copy(lowering->arena, real, sizeof *shape);
    VECTOR(uint32_t) resources = {0};
    VECTOR(int64_t) amounts = {0};

    for (size_t i = 0; i < queue->n_resource_groups; i++) {
        const pb_resource_group *group = queue->resource_groups[i];

        for (size_t k = 0; k < group->n_resources; k++) {
            const int64_t amount = quota_amount(lowering, real, group->resources[k]);

            if (amount > 0) {
                VECTOR_PUSH(lowering->arena, &resources, group->resources[k]);
                VECTOR_PUSH(lowering->arena, &amounts, amount);
            }
        }
    }
    shape->resources = resources.items;
    shape->amounts = amounts.items;
    shape->n_resources = shape->n_amounts = resources.count;
    return shape;
}

uint32_t lowering_quota_shape(struct lowering *lowering, uint32_t shape, uint32_t queue)
{
    struct text key = {.arena = lowering->scratch};
    bool is_new;

    if (queue == NONE)
        return shape;

    const pb_queue *spec = lowering->queues.items[queue];
    text_add_bytes(&key, &shape, sizeof shape);
    for (size_t i = 0; i < spec->n_resource_groups; i++)
        text_add_bytes(&key, spec->resource_groups[i]->resources,
                       spec->resource_groups[i]->n_resources * sizeof(uint32_t));

    const uint32_t number =
        names_intern_bytes(&lowering->quota_keys, key.bytes, key.length, &is_new);
    if (is_new) {
        pb_pod_shape *made = quota_shape_of(lowering, lowering->shapes.items[shape], spec);

        VECTOR_PUSH(lowering->arena, &lowering->quota_shapes, (uint32_t)lowering->shapes.count);
        VECTOR_PUSH(lowering->arena, &lowering->shapes, made);
    }
    return lowering->quota_shapes.items[number];
}

/* A pod does not say in which flavor it was admitted: it is the first that its node is of. */
static uint32_t flavor_of(const pb_snapshot *source, const pb_resource_group *group, uint32_t node)
{
    for (size_t i = 0; i < group->n_flavors && node != NONE; i++) {
        if (flavor_suits_labels(source->flavors[group->flavors[i]], source->nodes[node]->labels,
                                source->nodes[node]->n_labels))
            return group->flavors[i];
    }
    return group->flavors[0];
}

static uint32_t node_of(const struct lowering *lowering, uint32_t index)
{
    const pb_pod *pod = lowering->pods.items[index];

    if (index < lowering->source->n_pods && lowering->marks[index] == MARK_HELD)
        return lowering->held_on[index];
    return PB_HAS(pod, node) ? pod->node : NONE;
}

/* The columns of an admission. */
struct holdings {
    struct indexes flavors;
    struct indexes resources;
    VECTOR(int64_t) amounts;
};

static void hold(struct arena *scratch, struct holdings *holdings, struct cell cell, int64_t amount)
{
    for (size_t i = 0; i < holdings->amounts.count; i++) {
        if (holdings->flavors.items[i] == cell.flavor &&
            holdings->resources.items[i] == cell.resource) {
            holdings->amounts.items[i] = amount_add(holdings->amounts.items[i], amount);
            return;
        }
    }
    VECTOR_PUSH(scratch, &holdings->flavors, cell.flavor);
    VECTOR_PUSH(scratch, &holdings->resources, cell.resource);
    VECTOR_PUSH(scratch, &holdings->amounts, amount);
}

pb_admission *lowering_admission(struct lowering *lowering, const struct indexes *pods,
                                 uint32_t queue)
{
    const pb_queue *spec = lowering->queues.items[queue];
    const struct arena_mark mark = arena_mark(lowering->scratch);
    pb_admission *admission = PB_NEW(lowering->arena, admission);
    struct holdings holdings = {0};

    VECTOR_EACH (index, pods) {
        const pb_pod *pod = lowering->pods.items[*index];
        const pb_pod_shape *shape = lowering->shapes.items[pod->shape];

        admission->started_ms =
            amount_max(admission->started_ms, amount_max(pod->started_ms, pod->scheduled_ms));
        for (size_t i = 0; i < spec->n_resource_groups; i++) {
            const pb_resource_group *group = spec->resource_groups[i];
            if (group->n_flavors == 0)
                continue;

            const uint32_t flavor = flavor_of(lowering->source, group, node_of(lowering, *index));
            for (size_t k = 0; k < group->n_resources; k++)
                hold(lowering->scratch, &holdings, (struct cell){flavor, group->resources[k]},
                     quota_amount(lowering, shape, group->resources[k]));
        }
    }
    VECTOR_KEEP(lowering->arena, &holdings.flavors);
    VECTOR_KEEP(lowering->arena, &holdings.resources);
    VECTOR_KEEP(lowering->arena, &holdings.amounts);
    arena_rewind(lowering->scratch, mark);

    admission->queue = queue;
    admission->flavors = holdings.flavors.items;
    admission->resources = holdings.resources.items;
    admission->amounts = holdings.amounts.items;
    admission->n_flavors = admission->n_resources = admission->n_amounts = holdings.amounts.count;
    return admission;
}

static bool are_alike(const pb_pod *a, const pb_pod *b)
{
    return a->shape == b->shape && text_equal(a->role, b->role);
}

void lowering_add_sets(struct lowering *lowering, pb_workload *workload, const struct indexes *pods,
                       uint32_t queue)
{
    struct arena *arena = lowering->arena;
    VECTOR(struct indexes) sets = {0};

    VECTOR_EACH (index, pods) {
        size_t at = 0;

        while (at < sets.count && !are_alike(lowering->pods.items[sets.items[at].items[0]],
                                             lowering->pods.items[*index]))
            at++;
        if (at == MODEL_POD_SET_LIMIT) {
            workload->problem = arena_printf(arena, "it has more than %d kinds of pod", (int)at);
            break;
        }
        if (at == sets.count)
            VECTOR_PUSH(lowering->scratch, &sets, (struct indexes){0});
        VECTOR_PUSH(lowering->scratch, &sets.items[at], *index);
    }
    VECTOR_KEEP(arena, &sets);
    VECTOR_EACH (set, &sets)
        VECTOR_KEEP(arena, set);

    workload->pod_sets = ARENA_ARRAY(arena, pb_pod_set *, sets.count);
    workload->n_pod_sets = sets.count;
    for (size_t i = 0; i < sets.count; i++) {
        const pb_pod *first = lowering->pods.items[sets.items[i].items[0]];
        pb_pod_set *set = PB_NEW(arena, pod_set);

        set->name = first->role;
        for (size_t k = 0; k < i; k++) {
            if (text_equal(workload->pod_sets[k]->name, set->name))
                set->name = arena_printf(arena, "%s/%zu", first->role, i);
        }
        set->shape = lowering_quota_shape(lowering, first->shape, queue);
        set->count = (uint32_t)sets.items[i].count;
        workload->pod_sets[i] = set;
    }
    lowering->form->parts.items[lowering->last_part].sets = sets.items;
}
