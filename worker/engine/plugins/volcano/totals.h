/* Keeping count while going through the candidates for eviction. */
#ifndef BERTH_ENGINE_PLUGINS_VOLCANO_TOTALS_H
#define BERTH_ENGINE_PLUGINS_VOLCANO_TOTALS_H

#include "engine/placement/ask.h"

/* A number or a vector for each job or queue, that starts afresh for each sieve. */
struct running_totals {
    uint64_t round;
    uint64_t *rounds; /* by owner: that of its last use */
    double *values;
    size_t width;
};

struct running_totals running_totals_create(struct session *session, size_t owners, size_t width);

/* Forgets all totals. */
static inline void running_totals_reset(struct running_totals *totals)
{
    totals->round++;
}

/* The owner's total, which is a copy of `start` if this is its first use since the reset. */
double *running_total(struct running_totals *totals, size_t owner, const double *start);

#endif
