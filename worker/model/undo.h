/* Tentative changes to a model. Take a mark, try something, and roll back to the mark; marks
 * nest. */
#ifndef BERTH_MODEL_UNDO_H
#define BERTH_MODEL_UNDO_H

#include "model/quota.h"

struct undo_entry {
    struct queue *queue;
    const struct usage *usage;
    enum direction direction;
};

/* Ready for use as `(struct undo_log){.arena = arena}`. */
struct undo_log {
    struct arena *arena;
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

static inline void undo_rollback(struct undo_log *log, size_t mark)
{
    while (log->entries.count > mark) {
        const struct undo_entry *entry = &log->entries.items[--log->entries.count];

        quota_charge(entry->queue, entry->usage, entry->direction == CHARGE ? RELEASE : CHARGE);
    }
}

#endif
