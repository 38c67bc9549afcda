/* Snapshots lag decisions, so a decision is held against each snapshot that cannot be trusted to
 * show what came of it. This is the bookkeeping: it reads no clock and does no I/O.
 *
 * A hold is open until something settles it: a snapshot shows the outcome, the decision expires, or
 * the executor gives it up. It has then ended at a certain time, and still applies to any snapshot
 * taken until that time, because one read of a cluster can overtake another. */
#ifndef BERTH_REPLICA_HOLDS_H
#define BERTH_REPLICA_HOLDS_H

#include <stdbool.h>

#include "wire/service.h"

enum {
    /* How long an ended hold is remembered, and so by how much a read may be overtaken: for this
     * time or this many snapshots, whichever is over first. */
    HOLD_MEMORY_MS = 5 * 60 * 1000,
    HOLD_MEMORY_SNAPSHOTS = 16,
    /* How long a placement that failed is avoided. */
    FAILURE_MEMORY_MS = 2 * 60 * 1000,
};

struct observation {
    const pb_snapshot *snapshot; /* valid */
    int64_t taken_at_ms;
    int64_t received_ms;
    int64_t skew_ms;
    /* How long past its expiry a PREEMPT keeps the room of victims that are still terminating. */
    int64_t termination_limit_ms;
    bool shadow;
};

/* The steps of a cycle, in their order. What they add to the table lives in the arena. */

/* Gives the records that the last commit added its sequence and validity. */
void holds_stamp(pb_hold_table *table, uint64_t sequence, int64_t valid_until_ms);

void holds_take_reports(struct arena *arena, pb_hold_table *table, pb_report *const *reports,
                        size_t count);

/* Ends the holds that the observation settles, and gives those that apply to its snapshot. Fails
 * with BERTH_FAILED_PRECONDITION if that is so old that some of them are forgotten. */
int holds_review(struct arena *arena, pb_hold_table *table, const struct observation *observation,
                 pb_ledger_view **view, struct berth_error *err);

/* Opens a hold for each ADMIT and PREEMPT, and one for the evictions on behalf of nobody. An ADMIT
 * takes the place of the workload's last; where pods are placed, that goes pod by pod. */
void holds_add(struct arena *arena, pb_hold_table *table, const struct observation *observation,
               const pb_decision_set *decisions);

size_t holds_count_open(const pb_hold_table *table);

#endif
