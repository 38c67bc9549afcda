/* A finished cycle, as messages. They live in the session's arena. */
#ifndef BERTH_ENGINE_PLACEMENT_REPORT_H
#define BERTH_ENGINE_PLACEMENT_REPORT_H

#include "engine/placement/cycle.h"

/* Fills in the decisions and the evictions. */
void placement_report(struct session *session, pb_decision_set *set);

/* Fills in the reason and what goes with it, for a group none of whose pods gets anywhere. */
void placement_explain_wait(struct session *session, const struct workload *workload,
                            pb_decision *decision);

#endif
