/* Where two answers to one cluster differ in what would happen. Messages, the numbers behind a
 * WAIT and the order of decisions do not count. */
#ifndef BERTH_WHAT_IF_DIFFERENCES_H
#define BERTH_WHAT_IF_DIFFERENCES_H

#include "base/vector.h"
#include "wire/comparison.h"

struct differences {
    VECTOR_OF(pb_difference *);
};

/* They point into the answers, and name no entry yet. */
struct differences differences_between(struct arena *arena, const pb_decision_set *before,
                                       const pb_decision_set *after);

enum side {
    SIDE_BEFORE,
    SIDE_AFTER,
};

static inline pb_decision *difference_decision(const pb_difference *difference, enum side side)
{
    return side == SIDE_BEFORE ? difference->before : difference->after;
}

struct targets {
    pb_target *const *items;
    size_t count;
};

/* Those of that side's decision, or its evictions. */
struct targets difference_targets(const pb_difference *difference, enum side side);

/* What one side says in one aspect, in words that do not depend on any order: "main=3 worker=8".
 * Empty if it says nothing. */
const char *difference_words(struct arena *arena, const pb_difference *difference, pb_aspect aspect,
                             enum side side);

#endif
