/* The engine: a pure function from a snapshot, a policy and a view of the ledger to decisions.
 * It reads no clock, does no I/O and keeps no state, so any thread may call it at any time, and
 * the same inputs give the same bytes on any machine. */
#ifndef BERTH_ENGINE_ENGINE_H
#define BERTH_ENGINE_ENGINE_H

#include <stdbool.h>

#include "wire/message.h"

/* Raised whenever some input would get other bytes for an answer, even in a message. A journal
 * entry replays exactly only on the version that made it. */
#define ENGINE_VERSION 1

struct engine_input {
    const pb_snapshot *snapshot; /* from anywhere: the engine validates it */
    const pb_policy *policy;     /* NULL: the snapshot's dialect picks the profile */
    const pb_ledger_view *view;  /* NULL: no holds, and no shared quota */
    int64_t now_ms;

    /* For tests: wherever there is a fast path, take the plain reference that it must agree with.
     */
    bool skips_shortcuts;
};

/* It lives in the arena, and points into the input too. Messages may be shared between decisions,
 * so treat all of it as read-only. */
struct engine_output {
    pb_decision_set *decisions;
    pb_charge **charges; /* queue by queue; a cell may come again at the end; none for pods */
    size_t charge_count;

    /* Only if the view has shared quota. */
    const pb_pool_share *share; /* the pool's claims, and its answers to claims */
    pb_charge **rises; /* what these decisions add in shared cells, for the ledger to check */
    size_t rise_count;
    bool awaits_release; /* deciding again may bring news once another pool has released quota */
};

/* Fails with BERTH_INVALID_ARGUMENT for a bad snapshot or policy, with BERTH_FAILED_PRECONDITION if
 * the policy cannot honour the view's shared quota, and with BERTH_RESOURCE_EXHAUSTED if
 * memory or the arena's limit runs out. */
int engine_decide(struct arena *arena, const struct engine_input *input,
                  struct engine_output *output, struct berth_error *err);

/* Refuses what engine_decide() would refuse as invalid, without deciding. */
int engine_validate(struct arena *arena, const struct engine_input *input, struct berth_error *err);

#endif
