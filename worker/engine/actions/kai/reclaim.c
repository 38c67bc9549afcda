/* Lets a job whose queue stays within its fair share evict from other queues. */
#include "engine/placement/wording.h"
#include "engine/scenario/round.h"
#include "engine/turns/ask.h"

static const struct parameter parameters[] = {
    ROUND_PARAMETERS,
    /* Victims that find room elsewhere are no loss to their queue. */
    {"consolidate", PARAMETER_BOOL, "true"},
    {NULL},
};

static bool may_search(struct session *session, const struct bid *bid)
{
    struct job_progress *progress = job_progress_of(session, bid->job);
    struct objection why = {0};

    if (ask_cost_gate(session->frame, ASK_MAY_RECLAIM, bid->job, bid->cost, &why))
        return true;
    if (progress->obstacle.reason == REASON_NO_NODE_FITS && why.reason == REASON_OVER_FAIR_SHARE)
        progress->remark = arena_printf(session->arena, "it may not reclaim, as it %s",
                                        objection_text(session->arena, &why));
    cycle_hinder(session, bid->job, why);
    return false;
}

static bool is_candidate(const struct job *claimant, const struct job *other)
{
    return other->queue != claimant->queue;
}

static void run(struct session *session, const struct arguments *arguments)
{
    const struct search_rules rules = {
        .rule = EVICT_RECLAIM_POD,
        .may_search = may_search,
        .is_candidate = is_candidate,
        .most_candidates = SIZE_MAX,
        .losses = argument_bool(arguments, "consolidate") ? LOSSES_ARE_EVICTED : LOSSES_ARE_POOLED,
    };

    round_of_searches(session, &rules, arguments);
}

const struct action action_kai_reclaim = {
    .name = "reclaim",
    .summary = "takes a queue's fair share back from others",
    .parameters = parameters,
    .run = run,
};
