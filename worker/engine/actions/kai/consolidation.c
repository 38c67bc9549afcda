/* Moves running pods, of any queue, so that scattered GPUs come together for a job. Nobody loses.
 */
#include "engine/scenario/round.h"
#include "engine/turns/spare.h"

static const struct parameter parameters[] = {
    ROUND_PARAMETERS,
    /* As in KAI, one more than this may be moved. -1: any number. 0: the action does nothing. */
    {"maxCandidates", PARAMETER_INTEGER, "16"},
    {NULL},
};

static bool may_search(struct session *session, const struct bid *bid)
{
    if (cluster_has_gpus_for(session->cluster, &bid->pods))
        return true;
    cycle_hinder(session, bid->job,
                 (struct objection){REASON_NO_NODE_FITS,
                                    .words = "all nodes together have too few GPUs to spare"});
    return false;
}

static bool is_candidate(const struct job *claimant, const struct job *other)
{
    return other != claimant;
}

static void run(struct session *session, const struct arguments *arguments)
{
    const int64_t limit = argument_integer(arguments, "maxCandidates");
    const struct search_rules rules = {
        .rule = EVICT_CONSOLIDATE,
        .may_search = may_search,
        .refusal_is_failure = true,
        .is_candidate = is_candidate,
        .most_candidates = limit < 0 ? SIZE_MAX : (size_t)limit + 1,
        .only_moves = true,
    };

    if (limit != 0)
        round_of_searches(session, &rules, arguments);
}

const struct action action_consolidation = {
    .name = "consolidation",
    .summary = "moves running pods so that a job fits",
    .parameters = parameters,
    .run = run,
};
