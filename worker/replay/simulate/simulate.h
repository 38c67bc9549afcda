/* Plays a trace over virtual time, under each of several policies. Every cycle is the service's:
 * a snapshot, the holds, the engine. It reads no clock, so the same input gives the same bytes. */
#ifndef BERTH_SIMULATE_SIMULATE_H
#define BERTH_SIMULATE_SIMULATE_H

#include "replay/simulate/world.h"
#include "wire/simulation.h"

struct contestant {
    const char *label;
    const pb_policy *policy; /* names its profile */
};

struct progress {
    const char *label;
    size_t finished;
    size_t job_count;
    int64_t elapsed_ms; /* of virtual time */
};

struct simulation_plan {
    VECTOR(struct contestant) contestants;
    struct world_rules rules;
    int64_t period_ms; /* the least time between two decisions; above 0 */
    int64_t until_ms;  /* from the first arrival, or NEVER */
    bool lists_jobs;

    /* Optional: called after each cycle. */
    void (*report)(void *context, const struct progress *progress);
    void *context;
};

/* The trace is finished, and gets the engine's warnings. The result lives in its arena. */
int simulate(struct trace *trace, const struct simulation_plan *plan, pb_simulation **out,
             struct berth_error *err);

#endif
