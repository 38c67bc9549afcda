/* One turn of KAI's action `allocate`. */
#ifndef BERTH_ENGINE_ACTIONS_KAI_ALLOCATE_H
#define BERTH_ENGINE_ACTIONS_KAI_ALLOCATE_H

#include "engine/turns/bid.h"

/* Places all of the step's pods, which are pending, or none; the job is then told why. */
bool allocate_step(struct session *session, const struct bid *bid);

#endif
