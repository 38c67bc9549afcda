#include "engine/placement/ask.h"

static int compare_jobs(void *state, const void *left, const void *right)
{
    (void)state;
    return COMPARE(((const struct workload *)right)->priority,
                   ((const struct workload *)left)->priority);
}

static int compare_pods(void *state, const void *left, const void *right)
{
    (void)state;
    return COMPARE(((const struct pod *)right)->spec->priority,
                   ((const struct pod *)left)->spec->priority);
}

static bool is_starving(void *state, const struct job *job)
{
    (void)state;
    return job->tally.placed + job->tally.reserved < job->pods.count;
}

static void yield_the_lesser(void *state, struct sieve *sieve)
{
    const struct pod *claimant = sieve->claimant;

    for (size_t i = 0; i < sieve->candidates.count; i++) {
        const struct pod *other = sieve->candidates.items[i];

        sieve->yields[i] =
            other->job == claimant->job
                ? compare_pods(state, claimant, other) < 0
                : compare_jobs(state, claimant->job->workload, other->job->workload) < 0;
    }
}

const struct plugin plugin_job_priority = {
    .name = "priority",
    .summary = "higher priority goes first, and may evict lower",
    .answers[ASK_WORKLOAD_ORDER].order = compare_jobs,
    .answers[ASK_POD_ORDER].order = compare_pods,
    .answers[ASK_STARVING].job_gate = is_starving,
    .answers[ASK_PREEMPTABLE].sieve = yield_the_lesser,
};
