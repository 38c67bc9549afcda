/* What each pod that KAI's actions evict is told: KAI's GetMessageOfEviction. */
#ifndef BERTH_ENGINE_SCENARIO_NOTICE_H
#define BERTH_ENGINE_SCENARIO_NOTICE_H

#include "engine/placement/cycle.h"

/* Writes the notices of one batch of victims. It lives in the scratch arena. */
struct herald {
    struct session *session;
    enum eviction_rule rule;
    const struct job *claimant; /* NULL for stale gangs */
    struct side *sides;         /* by queue, for a reclaim: each as it was when first mentioned */
};

struct herald herald_of(struct session *session, enum eviction_rule rule,
                        const struct job *claimant);

/* All but its claimant. What it points to is in the session's arena. */
struct eviction herald_notice(struct herald *herald, const struct pod *victim);

#endif
