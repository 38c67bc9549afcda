/* Workloads lie in memory in the order of the input, and are walked by name, queue or turn. Waiting
 * for each to reach the cache would take half of the time of admitting many. Prefetching is only
 * a hint: it changes no result, and any address will do. */
#ifndef BERTH_MODEL_PREFETCH_H
#define BERTH_MODEL_PREFETCH_H

#include <stddef.h>

#include "wire/message.h"

/* A compiler would drop a call to a function that has no effect. */
#define PREFETCHER __attribute__((always_inline)) static inline

enum {
    PREFETCH_AHEAD = 8, /* steps of a loop */
    CACHE_LINE = 64,
};

PREFETCHER void prefetch(const void *start, size_t size)
{
    for (size_t at = 0; at < size + CACHE_LINE - 1; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}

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
