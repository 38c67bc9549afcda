/* The figures of a simulation that has ended. docs/simulate.md defines them. */
#ifndef BERTH_SIMULATE_MEASURES_H
#define BERTH_SIMULATE_MEASURES_H

#include "replay/simulate/world.h"
#include "wire/simulation.h"

/* The world has been closed. The result lives in the arena, and points into the trace only. */
pb_simulation_run *measures_of(struct arena *arena, const struct world *world, bool lists_jobs);

/* Of the main axis's units, which are thousandths. */
static inline double in_whole_units(double amount)
{
    return amount / THOUSANDTHS;
}

#endif
