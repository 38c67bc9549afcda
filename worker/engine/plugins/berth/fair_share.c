/* Shares are Kueue's, and are compared where two queues' paths part. */
#include "engine/admission/plan.h"

static int lower_share_first(void *state, const void *left, const void *right)
{
    const struct plan *a = left;
    const struct plan *b = right;
    const struct queue *ours = a->workload->queue;
    const struct queue *theirs = b->workload->queue;

    (void)state;
    if (ours == theirs)
        return 0;
    return share_compare(a->shares[queue_facing(ours, theirs)->depth],
                         b->shares[queue_facing(theirs, ours)->depth]);
}

/* Strictly, so that the victim could not take the room back by the same rule. */
static bool is_fairer(const struct queue *claimants, const struct queue *victims)
{
    return share_compare(quota_share(queue_facing(claimants, victims)),
                         quota_share(queue_facing(victims, claimants))) < 0;
}

const struct plugin plugin_fair_share = {
    .name = "fair-share",
    .summary = "borrowers with the lower share go first, and may evict those with a higher one",
    .answers[ASK_PLAN_ORDER].order = lower_share_first,
    .answers[ASK_FAIRER].fairer = is_fairer,
};
