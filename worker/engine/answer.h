/* A finished session as a DecisionSet, whichever kind of actions it had. It lives in the session's
 * arena. */
#ifndef BERTH_ENGINE_ANSWER_H
#define BERTH_ENGINE_ANSWER_H

#include "engine/session.h"

pb_decision_set *answer_of(struct session *session);

/* With no reason yet. */
pb_decision *answer_new_decision(struct arena *arena, const struct workload *workload,
                                 Berth__V1__Verdict verdict);

/* The snapshot's, the policy's, and those on what the policy leaves alone: one for each code. */
pb_warning **answer_warnings(const struct session *session, size_t *count);

#endif
