/* A finished session, as messages. They live in the session's arena. */
#ifndef BERTH_ENGINE_REPORT_H
#define BERTH_ENGINE_REPORT_H

#include "engine/engine.h"
#include "engine/plan.h"

pb_decision_set *report_decisions(struct session *session);

/* The ADMIT or PREEMPT that a plan which works comes to. */
pb_decision *report_plan(const struct session *session, const struct plan *plan);

/* With no reason yet. */
pb_decision *report_new_decision(struct arena *arena, const struct workload *workload,
                                 Berth__V1__Verdict verdict);

/* There are usage->count of them. */
pb_usage **report_usage(const struct session *session, const struct queue *queue,
                        const struct usage *usage);

/* The snapshot's and the policy's: one for each code, sorted. */
pb_warning **report_warnings(const struct session *session, size_t *count);

void report_charges(struct session *session, struct engine_output *output);

#endif
