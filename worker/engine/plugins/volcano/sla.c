/* A job that has waited as long as it should is let into its queue, and keeps what room it finds.
 */
#include "engine/placement/ask.h"

struct sla {
    int64_t now_ms;
    int64_t usual_wait_ms;
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    struct sla *sla = ARENA_NEW(session->arena, struct sla);

    *sla = (struct sla){session->model->now_ms,
                        argument_duration_ms(&setup->arguments, "sla-waiting-time")};
    return sla;
}

/* AMOUNT_MAX if it has none. */
static int64_t deadline_ms(const struct sla *sla, const struct workload *workload)
{
    const int64_t own_ms = workload->job->spec->max_wait_ms;
    const int64_t wait_ms = own_ms > 0 ? own_ms : sla->usual_wait_ms;

    return wait_ms > 0 ? amount_add(workload->queued_ms, wait_ms) : AMOUNT_MAX;
}

static int earliest_deadline_first(void *state, const void *left, const void *right)
{
    const int64_t a = deadline_ms(state, left);
    const int64_t b = deadline_ms(state, right);

    return COMPARE(a, b);
}

static enum vote permit_the_overdue(void *state, const struct job *job, struct objection *why)
{
    const struct sla *sla = state;

    (void)why;
    return deadline_ms(sla, job->workload) <= sla->now_ms ? VOTE_PERMIT : VOTE_ABSTAIN;
}

const struct plugin plugin_sla = {
    .name = "sla",
    .summary = "jobs that have waited too long go first, and keep room",
    .parameters = (const struct parameter[]){{"sla-waiting-time", PARAMETER_DURATION}, {NULL}},
    .open = open_plugin,
    .answers[ASK_WORKLOAD_ORDER].order = earliest_deadline_first,
    .answers[ASK_ENQUEUE].vote = permit_the_overdue,
    .answers[ASK_VIABLE].vote = permit_the_overdue,
};
