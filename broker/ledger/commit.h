/* The one write that makes decisions count. */
#ifndef BERTH_LEDGER_COMMIT_H
#define BERTH_LEDGER_COMMIT_H

#include "ledger/members.h"

struct commit {
    struct lease lease;
    int64_t validity_ms;

    /* Its previous_sequence is the version of the pool that was read. */
    const pb_entry *entry;
    const pb_decision_set *answer;
    const pb_hold_table *holds;
    size_t open_holds;
    pb_charge *const *charges;
    size_t charge_count;
    size_t reports_taken; /* from the front of the pool's queue */
};

/* Appends the entry, and replaces the pool's answer, holds and charges: all, or nothing. Fails with
 * BERTH_ABORTED if the lease is lost, or the pool has changed since it was read. */
int ledger_commit(struct ledger *ledger, struct arena *arena, const struct commit *commit,
                  uint64_t *sequence, struct berth_error *err);

#endif
