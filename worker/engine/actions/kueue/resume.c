/* The second half of a preemption that an earlier answer began: the preemptor starts as soon as it
 * fits, before others can take the room that its victims have left. One that could evict it may
 * still displace it. */
#include "engine/admission/demand.h"
#include "engine/admission/round.h"
#include "engine/claims/draft.h"
#include "model/holds.h"
#include "model/sharing.h"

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

/* A scan from the first flavors may borrow what a later pod set needs, or what is kept for another
 * claim. So this one begins at those in which the room is kept. */
static void try_as_claimed(struct session *session, const struct claim *claim)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    struct progress *progress = progress_of(session, claim->claimant);
    uint32_t *cursors = progress->cursors;
    struct claim_draft draft;

    if (claim_draft_again(session, claim, &draft)) {
        progress->cursors = draft.rows;
        try_to_start(session, claim->claimant, draft.shrink);
        progress->cursors = cursors;
    }
    arena_rewind(session->scratch, mark);
}

static void run(struct session *session, const struct arguments *arguments)
{
    (void)arguments;
    VECTOR_EACH (entry, &session->preemptors) {
        struct workload *workload = *entry;
        const uint32_t shrink = demand_promised_shrink(workload);

        if (progress_of(session, workload)->stage != STAGE_IN_LINE ||
            workload->spec->problem[0] != '\0' ||
            ask_workload_gate(session->frame, workload, NULL) != REASON_NONE)
            continue;
        if (try_to_start(session, workload, 0))
            continue;
        if (workload->holds->claim != NULL)
            try_as_claimed(session, workload->holds->claim);
        else if (shrink > 0)
            try_to_start(session, workload, shrink);
    }
}

const struct action action_resume = {
    .name = "resume",
    .summary = "starts preemptors whose victims have made room",
    .run = run,
};
