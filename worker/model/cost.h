/* What pods cost a queue that has terms. GPUs of all kinds count together, in thousandths, so that
 * sums are exact and taking off what was added restores an account. */
#ifndef BERTH_MODEL_COST_H
#define BERTH_MODEL_COST_H

#include <stdbool.h>
#include <stddef.h>

enum {
    COST_GPU,
    COST_CPU,
    COST_MEMORY,
    COST_WIDTH,
};

enum {
    WHOLE_GPU = 1000
};

struct cost {
    double of[COST_WIDTH];
};

/* As answers call it. */
static inline const char *cost_resource_name(size_t resource)
{
    static const char *const names[COST_WIDTH] = {"GPUs", "cpu", "memory"};

    return names[resource];
}

/* a + factor * b */
static inline struct cost cost_add(struct cost a, double factor, struct cost b)
{
    for (size_t i = 0; i < COST_WIDTH; i++)
        a.of[i] += factor * b.of[i];
    return a;
}

/* The first resource in which a is more than b, or COST_WIDTH. */
static inline size_t cost_excess(struct cost a, struct cost b)
{
    size_t resource = 0;

    while (resource < COST_WIDTH && a.of[resource] <= b.of[resource])
        resource++;
    return resource;
}

static inline bool cost_within(struct cost a, struct cost b)
{
    return cost_excess(a, b) == COST_WIDTH;
}

#endif
