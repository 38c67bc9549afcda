/* A job's minimum starts together, or not at all. Pods that request nothing count as placed, since
 * backfill will find room for them. */
#include "engine/plugins/volcano/totals.h"

static uint32_t living(const struct tally *tally)
{
    return tally->pending + tally->placed + tally->reserved;
}

static uint32_t ready(const struct tally *tally)
{
    return tally->placed + tally->pending_best_effort;
}

static uint32_t assured(const struct tally *tally)
{
    return ready(tally) + tally->reserved;
}

static bool reaches_minima(const struct job *job, uint32_t (*count)(const struct tally *tally))
{
    if (count(&job->tally) < job->spec->min_pods)
        return false;
    VECTOR_EACH (role, &job->roles) {
        if (job->roles_count && count(&(*role)->tally) < (*role)->min_pods)
            return false;
    }
    return true;
}

static bool is_valid(void *state, const struct job *job)
{
    (void)state;
    return reaches_minima(job, living);
}

static bool is_ready(void *state, const struct job *job)
{
    (void)state;
    return reaches_minima(job, ready);
}

static enum vote vote_viable(void *state, const struct job *job, struct objection *why)
{
    (void)state;
    (void)why;
    return reaches_minima(job, assured) ? VOTE_PERMIT : VOTE_REJECT;
}

static bool is_starving(void *state, const struct job *job)
{
    (void)state;
    return job->tally.placed + job->tally.reserved < job->spec->min_pods;
}

static int incomplete_first(void *state, const void *left, const void *right)
{
    const struct job *a = ((const struct workload *)left)->job;
    const struct job *b = ((const struct workload *)right)->job;

    (void)state;
    return COMPARE(ready(&a->tally) >= a->spec->min_pods, ready(&b->tally) >= b->spec->min_pods);
}

/* A job at its minimum is never broken up. */
static void yield_the_surplus(void *state, struct sieve *sieve)
{
    running_totals_reset(state);
    for (size_t i = 0; i < sieve->candidates.count; i++) {
        const struct job *job = sieve->candidates.items[i]->job;
        double *left = running_total(state, job->index, &(double){job->tally.placed});

        sieve->yields[i] = *left > job->spec->min_pods;
        *left -= sieve->yields[i];
    }
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct running_totals totals =
        running_totals_create(session, session->cluster->jobs.count, 1);

    (void)setup;
    return arena_copy(session->arena, &totals, sizeof totals);
}

const struct plugin plugin_gang = {
    .name = "gang",
    .summary = "a job's minimum of pods starts together, or not at all",
    .open = open_plugin,
    .answers[ASK_VALID].job_gate = is_valid,
    .answers[ASK_READY].job_gate = is_ready,
    .answers[ASK_VIABLE].vote = vote_viable,
    .answers[ASK_STARVING].job_gate = is_starving,
    .answers[ASK_WORKLOAD_ORDER].order = incomplete_first,
    .answers[ASK_PREEMPTABLE].sieve = yield_the_surplus,
    .answers[ASK_RECLAIMABLE].sieve = yield_the_surplus,
};
