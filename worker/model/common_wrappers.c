/* MCAD's AppWrappers, which say what they need in all and have no pods: so they get quota alone. */
#include "base/text.h"
#include "forest/forest.h"
#include "model/labels.h"
#include "model/lowering.h"

/* In the first tree by name, which is the one that the common tree has. */
static const char *leaf_of(const pb_snapshot *source, const pb_wrapper *wrapper)
{
    const char *tree = NULL;

    for (size_t i = 0; i < source->n_forest; i++) {
        if (tree == NULL || strcmp(source->forest[i]->tree, tree) < 0)
            tree = source->forest[i]->tree;
    }

    const char *label = tree != NULL ? labels_get(wrapper->labels, wrapper->n_labels, tree) : NULL;
    return label != NULL && label[0] != '\0' ? label : FOREST_DEFAULT_LEAF;
}

static uint32_t add_shape(struct lowering *lowering, const pb_wrapper *wrapper)
{
    const struct forest_amounts demand = forest_amounts_of(wrapper->demand);
    pb_pod_shape *shape = PB_NEW(lowering->arena, pod_shape);

    shape->resources = ARENA_ARRAY(lowering->arena, uint32_t, FOREST_RESOURCE_COUNT);
    shape->amounts = ARENA_ARRAY(lowering->arena, int64_t, FOREST_RESOURCE_COUNT);
    for (uint32_t resource = 0; resource < lowering->source->n_resources; resource++) {
        for (size_t i = 0; i < FOREST_RESOURCE_COUNT; i++) {
            if (!text_equal(lowering->source->resources[resource], forest_resources[i]))
                continue;
            shape->resources[shape->n_resources++] = resource;
            shape->amounts[shape->n_amounts++] = demand.of[i];
        }
    }
    VECTOR_PUSH(lowering->arena, &lowering->shapes, shape);
    return (uint32_t)lowering->shapes.count - 1;
}

void lowering_lower_wrapper(struct lowering *lowering, struct origin *origin)
{
    const pb_wrapper *wrapper = origin->spec->group->wrapper;
    pb_pod *whole = PB_NEW(lowering->arena, pod);
    pb_workload *workload =
        lowering_add_part(lowering, (struct part){wrapper->dispatched ? PART_CORE : PART_GANG,
                                                  origin, .max_run_ms = origin->spec->max_run_ms});

    origin->queue = leaf_of(lowering->source, wrapper);
    workload->group = NULL;
    workload->submitted_to_case = BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE;
    workload->queue = lowering_queue(lowering, origin->queue);
    whole->shape = add_shape(lowering, wrapper);
    if (wrapper->dispatched) {
        uint32_t index = (uint32_t)lowering->pods.count;

        VECTOR_PUSH(lowering->arena, &lowering->pods, whole);
        workload->admission = lowering_admission(
            lowering, &(struct indexes){.items = &index, .count = 1}, workload->queue);
        lowering->pods.count--;
        workload->admission->started_ms = wrapper->dispatched_ms;
        workload->admission->evicted = wrapper->evicted;
        return;
    }

    pb_pod_set *set = PB_NEW(lowering->arena, pod_set);
    set->name = pb_string("main");
    set->count = 1;
    set->shape = lowering_quota_shape(lowering, whole->shape, workload->queue);
    workload->pod_sets = arena_copy(lowering->arena, &set, sizeof(pb_pod_set *));
    workload->n_pod_sets = 1;
}
