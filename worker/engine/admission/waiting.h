/* Why a workload waits, once all is decided. */
#ifndef BERTH_ENGINE_WAITING_H
#define BERTH_ENGINE_WAITING_H

#include "engine/admission/diagnosis.h"

/* Ready for use as `(struct waiting){.session = session}`. Workloads with the same demand share
 * one diagnosis, so the model must not change while it is in use. */
struct waiting {
    struct session *session;
    struct diagnosis **by_demand;
};

pb_decision *waiting_decision(struct waiting *waiting, const struct workload *workload);

/* What is wrong with a pending workload itself, or with its way into a queue; or REASON_NONE. why
 * may be NULL. */
enum reason waiting_fault(const struct session *session, const struct workload *workload,
                          struct text *why);

#endif
