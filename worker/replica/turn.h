/* What a deciding thread does with a pool whose turn has come: a cycle, under watch for crashes. */
#ifndef BERTH_REPLICA_TURN_H
#define BERTH_REPLICA_TURN_H

#include <sys/queue.h>

#include "replica/cycle.h"

/* What a worker knows of a pool's danger to it. It starts again with each lease.
 *
 * A crash always leads to a new lease, so it is enough to note the attempts of pools that are not
 * proven yet. An ordinary commit then pays nothing, and one crash more is needed to find the cause.
 */
enum standing {
    STANDING_UNPROVEN,
    STANDING_SUSPECT, /* its turn is the worker's only one */
    STANDING_PROVEN,  /* the worker has survived deciding for it */
};

struct turn {
    LIST_ENTRY(turn) link; /* the agenda's */
    struct cycle cycle;
    enum standing standing;
};

struct turn_outcome {
    enum standing standing;
    /* With 0 the cycle's generation is done with. Otherwise the pool comes up again after that
     * long, or as soon as there is a newer one. */
    int64_t retry_ms;
};

struct turn_outcome turn_take(struct turn *turn);

#endif
