/* One turn of a worker for one pool: read the ledger, decide, commit. Nothing is carried from one
 * turn to the next, so any worker can take the next one. */
#ifndef BERTH_REPLICA_CYCLE_H
#define BERTH_REPLICA_CYCLE_H

#include "ledger/members.h"
#include "replica/pool_gauges.h"

struct cycle_rules {
    int64_t validity_ms;
    int64_t termination_limit_ms;
    int64_t stale_after_ms;
};

struct cycle {
    struct ledger *ledger;
    struct arena *arena;
    struct cycle_rules rules;
    const char *worker;
    struct metrics *metrics;
    const char *pool;
    struct lease lease;
    ProtobufCBinaryData hint; /* optional: an encoded snapshot, which may save fetching it */

    uint64_t generation;              /* set to the one that it found, even if it then fails */
    const struct pool_gauges *gauges; /* set if it has committed; in the arena */
};

/* Decides on the pool's newest snapshot, unless that has been done and shared quota has not changed
 * since. BERTH_ABORTED: the commit was
 * refused, and nothing was written. */
int cycle_run(struct cycle *cycle, struct berth_error *err);

#endif
