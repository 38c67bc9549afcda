/* Amounts by cell. A cell is a pair of flavor and resource; each quota tree numbers its own. */
#ifndef BERTH_MODEL_USAGE_H
#define BERTH_MODEL_USAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct cell_amount {
    uint32_t cell;
    int64_t amount;
};

/* Sorted by cell, and no cell twice. An amount of 0 still says that the cell is assigned. */
struct usage {
    VECTOR_OF(struct cell_amount);
};

/* The cell's entry, which is made with the amount 0 if there was none. */
struct cell_amount *usage_entry(struct arena *arena, struct usage *usage, uint32_t cell);

void usage_add(struct arena *arena, struct usage *usage, uint32_t cell, int64_t amount);
struct usage usage_copy(struct arena *arena, const struct usage *usage);

/* NULL if the cell is not assigned. */
static inline const struct cell_amount *usage_find(const struct usage *usage, uint32_t cell)
{
    VECTOR_EACH (entry, usage) {
        if (entry->cell == cell)
            return entry;
    }
    return NULL;
}

static inline int64_t usage_amount(const struct usage *usage, uint32_t cell)
{
    const struct cell_amount *entry = usage_find(usage, cell);

    return entry != NULL ? entry->amount : 0;
}

/* Whether some cell is assigned in both. */
static inline bool usage_overlaps(const struct usage *a, const struct usage *b)
{
    VECTOR_EACH (entry, a) {
        if (usage_find(b, entry->cell) != NULL)
            return true;
    }
    return false;
}

/* Whether no amount is above the bound's in the same cell. */
static inline bool usage_is_within(const struct usage *usage, const struct usage *bound)
{
    VECTOR_EACH (entry, usage) {
        if (entry->amount > usage_amount(bound, entry->cell))
            return false;
    }
    return true;
}

#endif
