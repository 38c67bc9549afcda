#include "engine/turns/bid.h"

static int order_workloads(void *state, const void *left, const void *right)
{
    const struct job *a = ((const struct workload *)left)->job;
    const struct job *b = ((const struct workload *)right)->job;

    (void)state;
    return COMPARE(COMPARE(job_active(a), job_min(a)), COMPARE(job_active(b), job_min(b)));
}

static int order_bids(void *state, const void *left, const void *right)
{
    const struct bid *a = left;
    const struct bid *b = right;

    (void)state;
    return COMPARE(COMPARE(a->active, a->min_pods), COMPARE(b->active, b->min_pods));
}

const struct plugin plugin_elastic = {
    .name = "elastic",
    .summary = "jobs below their minimum go first, and those above it last",
    .answers[ASK_WORKLOAD_ORDER].order = order_workloads,
    .answers[ASK_BID_ORDER].order = order_bids,
};
