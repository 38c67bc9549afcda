#include "ledger/survey.h"

#include "base/amount.h"
#include "ledger/redis.h"

int ledger_survey(struct ledger *ledger, struct arena *arena, const char *pool, struct survey *out,
                  struct berth_error *err)
{
    struct script_call call = {.script = SCRIPT_SURVEY, .arena = arena, .expendable = true};
    const redisReply *reply;

    script_key(&call, KEY_QUOTA);
    script_text(&call, pool);
    script_number(&call, ledger->only_reads);
    TRY(script_run(ledger, &call, &reply, err));

    /* In the order of the script. */
    redisReply *const *field = reply->element;
    out->incarnation = reply_text(arena, *field++);
    out->now_ms = reply_number(*field++);
    out->journal_end = (uint64_t)reply_number(*field++);
    out->quota_version = (uint64_t)reply_number(*field++);
    out->last_change = reply_number(*field++);
    out->closed_ms = reply_number(*field++);
    out->longest_validity_ms = reply_number(*field++);
    out->is_due_again = reply_number(*field++) != 0;
    out->awaited = pool_names_of(arena, *field);
    return BERTH_OK;
}

int64_t survey_lost_grants_end_ms(const struct survey *survey, int64_t validity_ms, int64_t skew_ms)
{
    if (survey->closed_ms == 0)
        return 0;
    return survey->closed_ms + amount_max(survey->longest_validity_ms, validity_ms) + skew_ms;
}
