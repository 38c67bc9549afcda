/* How well a request could be served in one cell. */
#ifndef BERTH_ENGINE_GRADE_H
#define BERTH_ENGINE_GRADE_H

#include "engine/session.h"

/* From worst to best. */
enum outcome {
    OUTCOME_NO,      /* not now, and not by preemption */
    OUTCOME_STUCK,   /* by preemption, if there were victims */
    OUTCOME_EVICT,   /* with a victim from its own queue */
    OUTCOME_RECLAIM, /* with victims from other queues alone */
    OUTCOME_FIT,
};

struct grade {
    enum outcome outcome;
    uint32_t level; /* see struct reach */
};

/* Runs a trial search if the amount is not free and may_preempt is set. */
struct grade grade_cell(struct session *session, const struct workload *workload, uint32_t cell,
                        int64_t amount, bool may_preempt);

/* Positive if the queue prefers a to b. */
int grade_compare(const struct queue *queue, struct grade a, struct grade b);

/* Whether the queue settles for a flavor of this grade without looking at later ones. */
bool grade_ends_scan(const struct queue *queue, struct grade grade);

#endif
