#include "wire/indexes.h"

#include <string.h>

/* Tables */

#define FIELD(name)                                                  \
    {                                                                \
        offsetof(pb_snapshot, name), offsetof(pb_snapshot, n_##name) \
    }

static const struct {
    size_t objects;
    size_t count;
} offsets[TABLE_COUNT] = {
    [TABLE_RESOURCES] = FIELD(resources),
    [TABLE_FLAVORS] = FIELD(flavors),
    [TABLE_QUEUES] = FIELD(queues),
    [TABLE_NAMESPACES] = FIELD(namespaces),
    [TABLE_LOCAL_QUEUES] = FIELD(local_queues),
    [TABLE_SHAPES] = FIELD(shapes),
    [TABLE_LABEL_SETS] = FIELD(label_sets),
    [TABLE_WORKLOADS] = FIELD(workloads),
    [TABLE_NODES] = FIELD(nodes),
    [TABLE_PODS] = FIELD(pods),
    [TABLE_DISRUPTION_BUDGETS] = FIELD(disruption_budgets),
    [TABLE_NAMESPACE_QUOTAS] = FIELD(namespace_quotas),
    [TABLE_FOREST] = FIELD(forest),
};

/* Each table's pointers have a type of their own, so they are read and written as bytes. */

size_t snapshot_count(const pb_snapshot *snapshot, enum snapshot_table table)
{
    size_t count;

    memcpy(&count, (const char *)snapshot + offsets[table].count, sizeof count);
    return count;
}

void *snapshot_object(const pb_snapshot *snapshot, enum snapshot_table table, size_t index)
{
    const char *objects;
    void *object;

    memcpy(&objects, (const char *)snapshot + offsets[table].objects, sizeof objects);
    memcpy(&object, objects + index * sizeof object, sizeof object);
    return object;
}

void snapshot_set_table(pb_snapshot *snapshot, enum snapshot_table table, void *objects,
                        size_t count)
{
    memcpy((char *)snapshot + offsets[table].objects, &objects, sizeof objects);
    memcpy((char *)snapshot + offsets[table].count, &count, sizeof count);
}

/* Indexes */

static void renumber(uint32_t *index, enum snapshot_table table, const struct renumbering *to)
{
    *index = to->translate(to->context, table, *index);
}

static void renumber_each(uint32_t *indexes, size_t count, enum snapshot_table table,
                          const struct renumbering *to)
{
    for (size_t i = 0; i < count; i++)
        renumber(&indexes[i], table, to);
}

static void renumber_amounts(pb_amounts *amounts, const struct renumbering *to)
{
    if (amounts != NULL)
        renumber_each(amounts->resources, amounts->n_resources, TABLE_RESOURCES, to);
}

static void renumber_queue(pb_queue *queue, const struct renumbering *to)
{
    if (PB_HAS(queue, parent))
        renumber(&queue->parent, TABLE_QUEUES, to);
    if (queue->allotment != NULL) {
        renumber_amounts(queue->allotment->capability, to);
        renumber_amounts(queue->allotment->deserved, to);
        renumber_amounts(queue->allotment->guarantee, to);
    }
    for (size_t g = 0; g < queue->n_resource_groups; g++) {
        pb_resource_group *group = queue->resource_groups[g];

        renumber_each(group->resources, group->n_resources, TABLE_RESOURCES, to);
        renumber_each(group->flavors, group->n_flavors, TABLE_FLAVORS, to);
        for (size_t q = 0; q < group->n_quotas; q++) {
            renumber(&group->quotas[q]->flavor, TABLE_FLAVORS, to);
            renumber(&group->quotas[q]->resource, TABLE_RESOURCES, to);
        }
    }
}

static void renumber_local_queue(pb_local_queue *queue, const struct renumbering *to)
{
    renumber(&queue->namespace_, TABLE_NAMESPACES, to);
    if (!queue->missing)
        renumber(&queue->queue, TABLE_QUEUES, to);
}

static void renumber_shape(pb_pod_shape *shape, const struct renumbering *to)
{
    renumber_each(shape->resources, shape->n_resources, TABLE_RESOURCES, to);
    renumber_amounts(shape->packing_weights, to);
}

static void renumber_workload(pb_workload *workload, const struct renumbering *to)
{
    pb_admission *admission = workload->admission;

    renumber(&workload->namespace_, TABLE_NAMESPACES, to);
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE)
        renumber(&workload->queue, TABLE_QUEUES, to);
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE)
        renumber(&workload->local_queue, TABLE_LOCAL_QUEUES, to);
    for (size_t i = 0; i < workload->n_pod_sets; i++) {
        pb_pod_set *set = workload->pod_sets[i];

        renumber(&set->shape, TABLE_SHAPES, to);
        if (PB_HAS(set, labels))
            renumber(&set->labels, TABLE_LABEL_SETS, to);
    }
    if (workload->group != NULL)
        renumber_amounts(workload->group->min_resources, to);
    if (admission != NULL) {
        renumber(&admission->queue, TABLE_QUEUES, to);
        renumber_each(admission->flavors, admission->n_flavors, TABLE_FLAVORS, to);
        renumber_each(admission->resources, admission->n_resources, TABLE_RESOURCES, to);
    }
}

static void renumber_pod(pb_pod *pod, const struct renumbering *to)
{
    renumber(&pod->namespace_, TABLE_NAMESPACES, to);
    renumber(&pod->shape, TABLE_SHAPES, to);
    if (PB_HAS(pod, labels))
        renumber(&pod->labels, TABLE_LABEL_SETS, to);
    if (PB_HAS(pod, workload))
        renumber(&pod->workload, TABLE_WORKLOADS, to);
    if (PB_HAS(pod, node))
        renumber(&pod->node, TABLE_NODES, to);
    if (PB_HAS(pod, nominated_node))
        renumber(&pod->nominated_node, TABLE_NODES, to);
}

static void renumber_namespace_quota(pb_namespace_quota *quota, const struct renumbering *to)
{
    renumber(&quota->namespace_, TABLE_NAMESPACES, to);
    renumber_amounts(quota->hard, to);
    renumber_amounts(quota->used, to);
}

void object_renumber(enum snapshot_table table, void *object, const struct renumbering *to)
{
    switch (table) {
    case TABLE_QUEUES:
        renumber_queue(object, to);
        break;
    case TABLE_LOCAL_QUEUES:
        renumber_local_queue(object, to);
        break;
    case TABLE_SHAPES:
        renumber_shape(object, to);
        break;
    case TABLE_WORKLOADS:
        renumber_workload(object, to);
        break;
    case TABLE_NODES:
        renumber_amounts(((pb_node *)object)->allocatable, to);
        break;
    case TABLE_PODS:
        renumber_pod(object, to);
        break;
    case TABLE_DISRUPTION_BUDGETS:
        renumber(&((pb_disruption_budget *)object)->namespace_, TABLE_NAMESPACES, to);
        break;
    case TABLE_NAMESPACE_QUOTAS:
        renumber_namespace_quota(object, to);
        break;
    default: /* the others refer to nothing */
        break;
    }
}
