/* The tables of a Snapshot, and the indexes by which their objects refer to one another. */
#ifndef BERTH_WIRE_INDEXES_H
#define BERTH_WIRE_INDEXES_H

#include "wire/message.h"

enum snapshot_table {
    TABLE_RESOURCES, /* its objects are strings; those of all others are messages */
    TABLE_FLAVORS,
    TABLE_QUEUES,
    TABLE_NAMESPACES,
    TABLE_LOCAL_QUEUES,
    TABLE_SHAPES,
    TABLE_LABEL_SETS,
    TABLE_WORKLOADS,
    TABLE_NODES,
    TABLE_PODS,
    TABLE_DISRUPTION_BUDGETS,
    TABLE_NAMESPACE_QUOTAS,
    TABLE_FOREST,
    TABLE_COUNT,
};

size_t snapshot_count(const pb_snapshot *snapshot, enum snapshot_table table);
void *snapshot_object(const pb_snapshot *snapshot, enum snapshot_table table, size_t index);

/* objects is an array of that many pointers, which the snapshot then shares. */
void snapshot_set_table(pb_snapshot *snapshot, enum snapshot_table table, void *objects,
                        size_t count);

struct renumbering {
    /* What is to stand in the place of an index into that table. */
    uint32_t (*translate)(void *context, enum snapshot_table table, uint32_t index);
    void *context;
};

/* Translates, in place, every index in an object of that table. */
void object_renumber(enum snapshot_table table, void *object, const struct renumbering *to);

#endif
