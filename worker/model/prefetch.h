/* Workloads lie in memory in the order of the input, and are walked by name, queue or turn. Waiting
 * for each to reach the cache would take half of the time of admitting many. */
#ifndef BERTH_MODEL_PREFETCH_H
#define BERTH_MODEL_PREFETCH_H

#include "base/prefetch.h"
#include "wire/message.h"

enum {
    PREFETCH_AHEAD = 8 /* steps of a loop */
};

/* Whoever makes a workload in an arena puts its name and first pod set right behind it. */
PREFETCHER void prefetch_spec(const pb_workload *spec)
{
    prefetch(spec, 2 * sizeof *spec);
}

/* For a loop over the snapshot's workloads that is at this one. */
PREFETCHER void prefetch_specs(const pb_snapshot *snapshot, size_t at)
{
    if (at + PREFETCH_AHEAD < snapshot->n_workloads)
        prefetch_spec(snapshot->workloads[at + PREFETCH_AHEAD]);
}

#endif
