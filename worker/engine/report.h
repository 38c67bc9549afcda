/* A finished session, as messages. They live in the session's arena. */
#ifndef BERTH_ENGINE_REPORT_H
#define BERTH_ENGINE_REPORT_H

#include "engine/engine.h"
#include "engine/plan.h"

pb_decision_set *report_decisions(struct session *session);

/* The ADMIT or PREEMPT that a plan which works comes to. */
pb_decision *report_plan(const struct session *session, const struct plan *plan);

void report_charges(struct session *session, struct engine_output *output);

#endif
