/* A finished session, as messages. They live in the session's arena. */
#ifndef BERTH_ENGINE_REPORT_H
#define BERTH_ENGINE_REPORT_H

#include "engine/admission/plan.h"
#include "engine/engine.h"

void report_decisions(struct session *session, pb_decision_set *set);

/* The ADMIT or PREEMPT that a plan which works comes to. */
pb_decision *report_plan(const struct session *session, const struct plan *plan);

/* Parts of that: the pod sets; " in spot and a100", from its usage; and ", within the quota of a".
 */
void report_grants(const struct session *session, const struct plan *plan, pb_decision *decision);
void report_describe_flavors(const pb_decision *decision, struct text *out);
enum reason report_describe_quota(const struct plan *plan, struct text *out);

/* There are usage->count of them. */
pb_usage **report_usage(const struct session *session, const struct queue *queue,
                        const struct usage *usage);

/* As in engine_output. */
pb_charge **report_charges(struct session *session, size_t *count);

/* Where quota is shared: all that the output has for the ledger. */
void report_share(struct session *session, struct engine_output *output);

#endif
