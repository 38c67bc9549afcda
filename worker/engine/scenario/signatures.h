/* KAI's shortcut for long lines of like jobs. Jobs have one signature if their priority is the same
 * and their waiting pods have the same constraints, whatever they request. For each signature the
 * smallest job whose search has failed is remembered. */
#ifndef BERTH_ENGINE_SCENARIO_SIGNATURES_H
#define BERTH_ENGINE_SCENARIO_SIGNATURES_H

#include "engine/turns/bid.h"

/* It lives, and grows, in the scratch arena. */
struct signatures *signatures_create(struct session *session, bool by_queue);

/* The remembered job, unless this one has a smaller pod, with both sorted by size. Else NULL. */
const struct job *signatures_easier_failure(struct signatures *signatures, const struct job *job);

void signatures_add_failure(struct signatures *signatures, const struct job *job);

#endif
