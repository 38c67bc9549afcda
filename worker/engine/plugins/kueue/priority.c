#include "engine/frame.h"

static int lower_first(void *state, const void *left, const void *right)
{
    const struct workload *a = left;
    const struct workload *b = right;

    (void)state;
    return COMPARE(a->priority, b->priority);
}

static int higher_first(void *state, const void *left, const void *right)
{
    return -lower_first(state, left, right);
}

const struct plugin plugin_priority = {
    .name = "priority",
    .summary = "higher priority starts first, and is evicted last",
    .answers[ASK_WORKLOAD_ORDER].order = higher_first,
    .answers[ASK_VICTIM_ORDER].order = lower_first,
};
