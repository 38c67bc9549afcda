/* What KAI does whatever its configuration lists: gangs, and the last word on the order of pods. */
#include "engine/turns/jobs_order.h"

static bool may_be_tried(void *state, const struct job *job)
{
    (void)state;
    return job_is_ready(job) && jobs_order_refusal(job->queue) == REASON_NONE;
}

static bool has_minimum_placed(void *state, const struct job *job)
{
    (void)state;
    return job_active(job) - job->tally.reserved >= job_min(job);
}

static enum vote has_minimum_active(void *state, const struct job *job, struct objection *why)
{
    (void)state;
    (void)why;
    return job_active(job) >= job_min(job) ? VOTE_PERMIT : VOTE_REJECT;
}

static int older_pod_first(void *state, const void *left, const void *right)
{
    const struct pod *a = left;
    const struct pod *b = right;
    int order = COMPARE(a->spec->created_ms, b->spec->created_ms);

    (void)state;
    if (order == 0)
        order = strcmp(a->spec->uid, b->spec->uid);
    return order != 0 ? order : COMPARE(a->index, b->index);
}

const struct plugin plugin_kai_core = {
    .name = "gang",
    .answers[ASK_VALID].job_gate = may_be_tried,
    .answers[ASK_READY].job_gate = has_minimum_placed,
    .answers[ASK_VIABLE].vote = has_minimum_active,
    .answers[ASK_POD_ORDER].order = older_pod_first,
};
