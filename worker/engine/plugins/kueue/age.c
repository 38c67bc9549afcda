#include "engine/frame.h"

static int longest_waiting_first(void *state, const void *left, const void *right)
{
    const struct workload *a = left;
    const struct workload *b = right;

    (void)state;
    return COMPARE(a->queued_ms, b->queued_ms);
}

/* It has the least work to lose. */
static int last_started_first(void *state, const void *left, const void *right)
{
    const struct workload *a = left;
    const struct workload *b = right;

    (void)state;
    return COMPARE(b->started_ms, a->started_ms);
}

const struct plugin plugin_age = {
    .name = "age",
    .summary = "older work starts first, and is evicted last",
    .answers[ASK_WORKLOAD_ORDER].order = longest_waiting_first,
    .answers[ASK_VICTIM_ORDER].order = last_started_first,
};
