/* Applies decisions to the simulated cluster, at once and without fail. */
#ifndef BERTH_SIMULATE_EXECUTOR_H
#define BERTH_SIMULATE_EXECUTOR_H

#include "replay/simulate/world.h"

struct executor;

/* It lives in the world's arena. */
struct executor *executor_create(struct world *world);

/* The world keeps nothing of the decisions, nor of the scratch arena. */
void executor_apply(struct executor *executor, struct arena *scratch,
                    const pb_decision_set *decisions);

#endif
