/* KAI's division of one resource among a tree of queues. Amounts are in the unit to which it
 * rounds: a GPU, a thousandth of a core, or a byte. */
#ifndef BERTH_ENGINE_PLUGINS_KAI_DIVISION_H
#define BERTH_ENGINE_PLUGINS_KAI_DIVISION_H

#include "base/vector.h"

#include <stdint.h>

struct stake_list {
    VECTOR_OF(struct stake *); /* by name, which is the order of all sums */
};

struct stake {
    double quota; /* these two are negative where there is no bound */
    double limit;
    double weight;
    double past_usage;
    double request;
    int32_t priority;
    int64_t created_ms;
    struct stake_list children;

    double fair_share; /* the result */

    /* Used while dividing. */
    size_t position;
    double remainder;
};

/* Divides total among the siblings, and what each gets among its children. k is how strongly past
 * usage counts. It reorders the lists. */
void divide_among(struct stake_list *siblings, double total, double k);

#endif
