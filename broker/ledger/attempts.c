#include "ledger/attempts.h"

#include <inttypes.h>

#include "base/text.h"
#include "ledger/redis.h"

/* Crashes in a row. */
enum {
    SUSPECT_AT = 2,
    SET_ASIDE_AT = 3,
};

static int run_step(struct ledger *ledger, struct arena *arena, const char *step,
                    const struct pool_attempt *attempt, const redisReply **reply,
                    struct berth_error *err)
{
    struct script_call call = {.script = SCRIPT_ATTEMPTS, .arena = arena, .expendable = true};

    script_key(&call, arena_printf(arena, KEY_POOL, attempt->pool));
    script_key(&call, KEY_LEASES);
    script_key(&call, KEY_MEMBERS);
    script_text(&call, step);
    script_text(&call, attempt->pool);
    script_text(&call, attempt->worker);
    script_text(&call, attempt->lease.token.text);
    script_number(&call, attempt->alone);
    script_number(&call, SUSPECT_AT);
    script_number(&call, SET_ASIDE_AT);
    return script_run(ledger, &call, reply, err);
}

int ledger_begin_attempt(struct ledger *ledger, struct arena *arena,
                         const struct pool_attempt *attempt, enum clearance *out,
                         struct berth_error *err)
{
    const redisReply *name;

    TRY(run_step(ledger, arena, "begin", attempt, &name, err));
    if (text_equal(name->str, "granted"))
        *out = CLEARANCE_GRANTED;
    else
        *out = text_equal(name->str, "only alone") ? CLEARANCE_ONLY_ALONE : CLEARANCE_SET_ASIDE;
    return BERTH_OK;
}

int ledger_end_attempt(struct ledger *ledger, struct arena *arena,
                       const struct pool_attempt *attempt, bool survived, struct berth_error *err)
{
    return run_step(ledger, arena, survived ? "survive" : "withdraw", attempt, NULL, err);
}

int ledger_read_crashes(struct ledger *ledger, struct arena *arena, pb_pool_status *status,
                        struct berth_error *err)
{
    const redisReply *fields;
    TRY(redis_command(ledger, &fields, err,
                      "HMGET " KEY_POOL " crashes attempt_generation attempt_worker",
                      status->name));

    const int64_t crashes = reply_number(fields->element[0]);
    const bool is_newest = (uint64_t)reply_number(fields->element[1]) == status->generation;
    const bool is_over = fields->element[2]->type == REDIS_REPLY_NIL;
    if (crashes >= SET_ASIDE_AT && is_newest && is_over)
        status->problem = arena_printf(arena,
                                       "set aside: %" PRId64 " workers in a row died while "
                                       "deciding for this pool, perhaps for lack of memory",
                                       crashes);
    return BERTH_OK;
}
