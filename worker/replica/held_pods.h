/* The pods in a hold's placements, as one flat list: pod set by pod set, placement by placement. */
#ifndef BERTH_REPLICA_HELD_PODS_H
#define BERTH_REPLICA_HELD_PODS_H

#include <stdbool.h>

#include "base/vector.h"
#include "wire/service.h"

struct held_pod {
    const char *name; /* namespace/name */
    const char *uid;
    const char *node;
    int64_t *ended_ms; /* in the record */
};

struct held_pods {
    VECTOR_OF(struct held_pod);
};

/* A record with nothing ended, and nothing stamped. */
pb_hold_record *hold_record_new(struct arena *arena, pb_hold *hold);

/* How many pods the placements have that name none. */
uint64_t hold_counted_pods(const pb_hold *hold);

/* Whether it is a PREEMPT that names no pods, and whose room may come from others than its victims.
 * It then has a promise_ended_ms. */
bool hold_record_has_promise(const pb_hold_record *record);

/* Empty for a hold on a whole workload. */
struct held_pods held_pods_of(struct arena *arena, const pb_hold_record *record);

/* Gives the hold new pod sets, with only the pods for whose place in the list keep is true. */
void held_pods_keep(struct arena *arena, pb_hold *hold, const bool *keep);

#endif
