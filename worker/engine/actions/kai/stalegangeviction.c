/* Evicts what is left of gangs that have been below their minimum for too long. */
#include "engine/scenario/notice.h"
#include "engine/turns/bid.h"

static const struct parameter parameters[] = {
    {"gracePeriod", PARAMETER_DURATION, "60s"}, /* negative: never */
    {NULL},
};

static bool is_stale(const struct job *job)
{
    const uint32_t on_nodes = job_active(job) + job->tally.leaving;

    return job->tally.succeeded == 0 && on_nodes > 0 && on_nodes < job_min(job);
}

static void run(struct session *session, const struct arguments *arguments)
{
    const int64_t grace_ms = argument_duration_ms(arguments, "gracePeriod");
    const int64_t now_ms = session->model->now_ms;
    const size_t trial = undo_mark(&session->undo);
    struct herald herald = herald_of(session, EVICT_STALE_GANG, NULL);

    VECTOR_EACH (entry, &session->cluster->jobs) {
        const struct job *job = *entry;
        const int64_t since_ms =
            job->spec->stale_since_ms != 0 ? job->spec->stale_since_ms : now_ms;

        if (grace_ms < 0 || !is_stale(job) || (__int128)now_ms - since_ms < grace_ms)
            continue;
        VECTOR_EACH (pod, &job->pods) {
            if (pod_can_be_victim(*pod))
                cycle_evict(session, *pod, herald_notice(&herald, *pod));
        }
    }
    cycle_keep(session, trial);
}

const struct action action_stalegangeviction = {
    .name = "stalegangeviction",
    .summary = "evicts gangs that have had too few pods for longer than the grace period",
    .parameters = parameters,
    .run = run,
};
