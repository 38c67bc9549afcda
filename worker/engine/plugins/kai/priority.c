#include "engine/turns/bid.h"

static int order_workloads(void *state, const void *left, const void *right)
{
    const struct workload *a = left;
    const struct workload *b = right;

    (void)state;
    return COMPARE(b->priority, a->priority);
}

static int order_bids(void *state, const void *left, const void *right)
{
    const struct bid *a = left;
    const struct bid *b = right;

    return order_workloads(state, a->job->workload, b->job->workload);
}

const struct plugin plugin_kai_priority = {
    .name = "priority",
    .summary = "jobs of higher priority go first",
    .answers[ASK_WORKLOAD_ORDER].order = order_workloads,
    .answers[ASK_BID_ORDER].order = order_bids,
};
