/* The engine: a pure function from a snapshot, a policy and a view of the ledger to decisions.
 * It reads no clock, does no I/O and keeps no state, so any thread may call it at any time, and
 * the same inputs give the same bytes on any machine. */
#ifndef BERTH_ENGINE_ENGINE_H
#define BERTH_ENGINE_ENGINE_H

#include "wire/message.h"

/* Raised whenever some input would get other bytes for an answer, even in a message. A journal
 * entry replays exactly only on the version that made it. */
#define ENGINE_VERSION 1

struct engine_input {
    const pb_snapshot *snapshot; /* from anywhere: the engine validates it */
    const pb_policy *policy;     /* NULL: the snapshot's dialect picks the profile */
    const pb_ledger_view *view;  /* NULL: no holds */
    int64_t now_ms;
};

/* It lives in the arena, and points into the input too. Messages may be shared between decisions,
 * so treat all of it as read-only. */
struct engine_output {
    pb_decision_set *decisions;
    pb_charge **charges; /* those above 0, sorted by queue, flavor and resource; none for pods */
    size_t charge_count;
};

/* Fails with BERTH_INVALID_ARGUMENT for a bad snapshot or policy, and BERTH_RESOURCE_EXHAUSTED if
 * memory or the arena's limit runs out. */
int engine_decide(struct arena *arena, const struct engine_input *input,
                  struct engine_output *output, struct berth_error *err);

/* Refuses what engine_decide() would refuse as invalid, without deciding. */
int engine_validate(struct arena *arena, const struct engine_input *input, struct berth_error *err);

#endif
