/* The snapshot that a producer would send of the simulated cluster. */
#ifndef BERTH_SIMULATE_PORTRAIT_H
#define BERTH_SIMULATE_PORTRAIT_H

#include "replay/simulate/world.h"

/* It lives in the arena, and points into the world and its trace. */
const pb_snapshot *portrait_of(struct arena *arena, const struct world *world);

#endif
