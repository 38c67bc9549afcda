/* The second half of a preemption that an earlier answer began. It comes before a policy's own
 * actions, since those are another system's, which knows of no ledger. */
#ifndef BERTH_ENGINE_PLACEMENT_RESUME_H
#define BERTH_ENGINE_PLACEMENT_RESUME_H

#include "engine/session.h"

/* Pods that were promised a node get it if it has room by now, or have it reserved again. */
void resume_promised_pods(struct session *session);

#endif
