/* What stands between a workload and its quota, as the model is now. Unlike a plan, a diagnosis
 * looks at every flavor, and at the smallest size with which the workload may start. */
#ifndef BERTH_ENGINE_DIAGNOSIS_H
#define BERTH_ENGINE_DIAGNOSIS_H

#include "engine/session.h"
#include "engine/shortfall.h"

struct shortfalls {
    VECTOR_OF(pb_shortfall *);
};

struct diagnosis {
    enum reason reason; /* REASON_NONE if it would fit */
    const char *message;
    struct shortfalls shortfalls;
};

/* The workload has a queue. The result lives in the session's arena. */
struct diagnosis diagnose(struct session *session, const struct workload *workload);

/* With `free` and `limiter` as given, and pod_set left empty. */
pb_shortfall *shortfall_new(const struct session *session, const struct queue *queue,
                            struct cell_amount need, int64_t free, const struct queue *limiter);

#endif
