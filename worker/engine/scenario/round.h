/* What KAI's consolidation, reclaim and preempt share: each job that still waits gets one search
 * for victims, for one step. */
#ifndef BERTH_ENGINE_SCENARIO_ROUND_H
#define BERTH_ENGINE_SCENARIO_ROUND_H

#include "engine/turns/line.h"

/* Which pods a reclaim is judged by. */
enum losses {
    LOSSES_ARE_NOT_JUDGED,
    LOSSES_ARE_EVICTED, /* those that find no room again */
    LOSSES_ARE_POOLED,  /* all that the search has drawn */
};

struct search_rules {
    enum eviction_rule rule;
    /* If not, it tells the job why. */
    bool (*may_search)(struct session *session, const struct bid *step);
    bool refusal_is_failure; /* for signatures, like a search that finds nothing */
    /* Asked only about preemptible jobs that run. */
    bool (*is_candidate)(const struct job *claimant, const struct job *other);
    size_t most_candidates;
    enum losses losses;
    bool only_moves; /* every victim must be placed again; and only preemptible jobs may ask */
};

/* A step of the budget is a victim drawn, a pod evicted on trial, or a pod tried on fifty nodes.
 * With signatures, a job is passed over if one like it, and no larger, has failed. */
#define ROUND_PARAMETERS                                                    \
    QUEUE_DEPTH_PARAMETER, {"searchBudget", PARAMETER_INTEGER, "10000000"}, \
    {                                                                       \
        "signatures", PARAMETER_BOOL, "true"                                \
    }

void round_of_searches(struct session *session, const struct search_rules *rules,
                       const struct arguments *arguments);

#endif
