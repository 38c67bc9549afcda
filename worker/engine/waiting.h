/* Why a workload waits, once all is decided. */
#ifndef BERTH_ENGINE_WAITING_H
#define BERTH_ENGINE_WAITING_H

#include "engine/diagnosis.h"

/* Ready for use as `(struct waiting){.session = session}`. Workloads with the same demand share
 * one diagnosis, so the model must not change while it is in use. */
struct waiting {
    struct session *session;
    struct diagnosis **by_demand;
};

/* Fills in the reason, the message, the shortfalls and blocked_by. */
void waiting_explain(struct waiting *waiting, const struct workload *workload,
                     pb_decision *decision);

#endif
