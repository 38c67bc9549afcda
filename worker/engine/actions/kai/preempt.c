/* Lets a job evict lower priorities from its own queue. */
#include "engine/scenario/round.h"
#include "engine/turns/ask.h"

static bool may_search(struct session *session, const struct bid *bid)
{
    struct objection why = {0};

    if (ask_cost_gate(session->frame, ASK_MAY_PREEMPT, bid->job, pods_known_cost(&bid->pods), &why))
        return true;
    cycle_hinder(session, bid->job, why);
    return false;
}

static bool is_candidate(const struct job *claimant, const struct job *other)
{
    return other->queue == claimant->queue &&
           other->workload->priority < claimant->workload->priority;
}

static void run(struct session *session, const struct arguments *arguments)
{
    const struct search_rules rules = {
        .rule = EVICT_PREEMPT,
        .may_search = may_search,
        .refusal_is_failure = true,
        .is_candidate = is_candidate,
        .most_candidates = SIZE_MAX,
    };

    round_of_searches(session, &rules, arguments);
}

const struct action action_kai_preempt = {
    .name = "preempt",
    .summary = "evicts lower priorities within a queue",
    .parameters = (const struct parameter[]){ROUND_PARAMETERS, {NULL}},
    .run = run,
};
