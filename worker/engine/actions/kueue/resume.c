/* The second half of a preemption that an earlier answer began: the preemptor starts as soon as it
 * fits, before others can take the room that its victims have left. One that could evict it may
 * still displace it. */
#include "engine/admission/demand.h"
#include "engine/admission/round.h"
#include "model/holds.h"
#include "model/sharing.h"

/* How many pods its plan had taken off. It is not shrunk further merely because some of its
 * victims are slow to go. */
static uint32_t promised_shrink(const struct workload *workload)
{
    const uint32_t slack = demand_slack(workload);

    if (workload->holds->claim != NULL)
        return (uint32_t)amount_min(slack, workload->holds->claim->spec->shrink);
    for (size_t i = 0; i < workload->spec->n_pod_sets; i++) {
        const pb_pod_set *set = workload->spec->pod_sets[i];

        if (PB_HAS(set, min_count) && set->count > workload->holds->promised_pods)
            return (uint32_t)amount_min(slack, set->count - workload->holds->promised_pods);
    }
    return 0;
}

static bool try_to_start(struct session *session, struct workload *workload, uint32_t shrink)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    const struct plan plan = {workload, assign_flavors(session, workload, shrink, false)};
    struct round round = round_begin(session, workload->queue->tree);

    session_count_turn(session, &plan);
    round_book_promises(&round, workload);
    const bool starts = round_play(&round, &plan) == PLAY_ADMITTED;
    round_end(&round);
    if (starts)
        session_admit(session, &plan);
    arena_rewind(session->scratch, mark);
    return starts;
}

static void run(struct session *session, const struct arguments *arguments)
{
    (void)arguments;
    VECTOR_EACH (entry, &session->preemptors) {
        struct workload *workload = *entry;
        const uint32_t shrink = promised_shrink(workload);

        if (progress_of(session, workload)->stage != STAGE_IN_LINE ||
            workload->spec->problem[0] != '\0' ||
            ask_workload_gate(session->frame, workload, NULL) != REASON_NONE)
            continue;
        if (!try_to_start(session, workload, 0) && shrink > 0)
            try_to_start(session, workload, shrink);
    }
}

const struct action action_resume = {
    .name = "resume",
    .summary = "starts preemptors whose victims have made room",
    .run = run,
};
