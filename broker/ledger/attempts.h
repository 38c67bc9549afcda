/* Finding the snapshot that kills workers.
 *
 * A worker notes an attempt in Redis before it decides, and takes the note away afterwards. A note
 * that outlives its worker counts as a crash of that pool, though any pool that the worker had in
 * hand may be the cause. So after two in a row the pool is decided only alone, and it is a crash
 * alone that sets its snapshot aside. The count runs across generations, or a producer that keeps
 * publishing would keep it from ever being reached: each newer snapshot gets one attempt, alone. */
#ifndef BERTH_LEDGER_ATTEMPTS_H
#define BERTH_LEDGER_ATTEMPTS_H

#include "ledger/members.h"

struct pool_attempt {
    const char *pool;
    const char *worker;
    struct lease lease;
    bool alone; /* the worker has no other pool in hand, and will take none */
};

enum clearance {
    CLEARANCE_GRANTED, /* only then is the attempt noted */
    CLEARANCE_ONLY_ALONE,
    CLEARANCE_SET_ASIDE,
};

/* Fails with BERTH_ABORTED if the lease is lost. */
int ledger_begin_attempt(struct ledger *ledger, struct arena *arena,
                         const struct pool_attempt *attempt, enum clearance *out,
                         struct berth_error *err);

/* Takes the worker's note away, if it is still there. If the worker survived deciding, the pool's
 * crashes are forgotten too; if not, it was interrupted, and has shown nothing either way. */
int ledger_end_attempt(struct ledger *ledger, struct arena *arena,
                       const struct pool_attempt *attempt, bool survived, struct berth_error *err);

/* Sets the problem of the pool that status names, if its newest snapshot is set aside. */
int ledger_read_crashes(struct ledger *ledger, struct arena *arena, pb_pool_status *status,
                        struct berth_error *err);

#endif
