/* Tentative changes to a model. Take a mark, try something, and roll back to the mark; marks
 * nest. */
#ifndef BERTH_MODEL_UNDO_H
#define BERTH_MODEL_UNDO_H

#include "model/cluster.h"
#include "model/quota.h"

/* A charge that was made, or if `pod` is set, where that pod was before it moved. */
struct undo_entry {
    struct queue *queue;
    const struct usage *usage;
    enum direction direction;

    struct pod *pod;
    enum pod_state state;
    struct node *node;
};

/* Ready for use as `(struct undo_log){.arena = arena}`. */
struct undo_log {
    struct arena *arena;
    struct cluster *cluster; /* needed only to move pods */
    VECTOR(struct undo_entry) entries;
};

static inline size_t undo_mark(const struct undo_log *log)
{
    return log->entries.count;
}

/* usage must stay as it is until it has been rolled back. */
static inline void undo_charge(struct undo_log *log, struct queue *queue, const struct usage *usage,
                               enum direction direction)
{
    VECTOR_PUSH(log->arena, &log->entries, (struct undo_entry){queue, usage, direction});
    quota_charge(queue, usage, direction);
}

/* Frees the quota of a running workload. */
static inline void undo_take_out(struct undo_log *log, const struct workload *workload)
{
    undo_charge(log, workload->queue, &workload->usage, RELEASE);
}

static inline void undo_move(struct undo_log *log, struct pod *pod, enum pod_state state,
                             struct node *node)
{
    VECTOR_PUSH(log->arena, &log->entries,
                (struct undo_entry){.pod = pod, .state = pod->state, .node = pod->node});
    pod_move(log->cluster, pod, state, node);
}

static inline void undo_rollback(struct undo_log *log, size_t mark)
{
    while (log->entries.count > mark) {
        const struct undo_entry *entry = &log->entries.items[--log->entries.count];

        if (entry->pod != NULL)
            pod_move(log->cluster, entry->pod, entry->state, entry->node);
        else
            quota_charge(entry->queue, entry->usage, entry->direction == CHARGE ? RELEASE : CHARGE);
    }
}

#endif
