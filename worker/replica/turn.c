#include "replica/turn.h"

#include <inttypes.h>

#include "base/log.h"
#include "ledger/attempts.h"
#include "replica/worker_metrics.h"

enum {
    AT_ONCE_MS = 1,
    TRANSIENT_RETRY_MS = 100,
    PROBLEM_RETRY_MS = 5000,
};

static bool is_transient(int status)
{
    return status == BERTH_UNAVAILABLE || status == BERTH_ABORTED;
}

/* Tells of a failure, and returns after how long to try again. */
static int64_t retry_after(const struct cycle *cycle, int status, const struct berth_error *err)
{
    if (status == BERTH_OK)
        return 0;
    /* The main thread tells the log that Redis is away. */
    if (status != BERTH_UNAVAILABLE)
        log_warn(cycle->worker, "pool %s, generation %" PRIu64 ": not committed: %s", cycle->pool,
                 cycle->generation, err->message);
    if (is_transient(status))
        return TRANSIENT_RETRY_MS;
    metrics_add(cycle->metrics, &metric_failures, NO_LABELS, 1);
    ledger_note_problem(cycle->ledger, cycle->pool, cycle->generation, err->message, NULL);
    return PROBLEM_RETRY_MS;
}

/* scratch is not the cycle's arena, which the cycle may leave with no memory to give. */
static struct turn_outcome take_watched_turn(struct turn *turn, struct arena *scratch)
{
    struct cycle *cycle = &turn->cycle;
    const struct pool_attempt attempt = {cycle->pool, cycle->worker, cycle->lease,
                                         .alone = turn->standing == STANDING_SUSPECT};
    enum clearance clearance;
    struct berth_error err;

    int status = ledger_begin_attempt(cycle->ledger, scratch, &attempt, &clearance, &err);
    if (status != BERTH_OK)
        return (struct turn_outcome){STANDING_UNPROVEN, retry_after(cycle, status, &err)};
    if (clearance == CLEARANCE_SET_ASIDE) {
        log_warn(cycle->worker, "pool %s, generation %" PRIu64 ": set aside, as it kills workers",
                 cycle->pool, cycle->generation);
        return (struct turn_outcome){STANDING_UNPROVEN, PROBLEM_RETRY_MS};
    }
    if (clearance == CLEARANCE_ONLY_ALONE) {
        log_warn(cycle->worker, "pool %s: workers have died with it in hand, so it goes alone",
                 cycle->pool);
        return (struct turn_outcome){STANDING_SUSPECT, AT_ONCE_MS};
    }

    status = cycle_run(cycle, &err);

    const bool survived = !is_transient(status);
    const struct turn_outcome outcome = {survived ? STANDING_PROVEN : STANDING_UNPROVEN,
                                         retry_after(cycle, status, &err)};
    /* A note that is left would be held against the pool when this worker goes. */
    if (ledger_end_attempt(cycle->ledger, scratch, &attempt, survived, NULL) != BERTH_OK)
        return (struct turn_outcome){STANDING_UNPROVEN, TRANSIENT_RETRY_MS};
    return outcome;
}

struct turn_outcome turn_take(struct turn *turn)
{
    if (turn->standing == STANDING_PROVEN) {
        struct berth_error err;
        const int status = cycle_run(&turn->cycle, &err);

        return (struct turn_outcome){STANDING_PROVEN, retry_after(&turn->cycle, status, &err)};
    }

    struct arena scratch = {0};
    const struct turn_outcome outcome = take_watched_turn(turn, &scratch);
    arena_free(&scratch);
    return outcome;
}
