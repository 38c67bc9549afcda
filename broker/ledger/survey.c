#include "ledger/survey.h"

#include "base/amount.h"
#include "ledger/batch.h"

void survey_ask(struct batch *batch)
{
    batch_add(batch, "HMGET " KEY_HISTORY " trimmed_through bytes");
    /* The end before the incarnation: if that is still the old one afterwards, so was the end. */
    batch_add(batch, "GET " KEY_SEQUENCE);
    batch_add(batch, "HMGET " KEY_INCARNATION " id closed_ms");
    batch_add(batch, "HMGET " KEY_QUOTA " version digest changed:releases validity_ms");
    batch_add(batch, "SMEMBERS " KEY_AWAITED);
    batch_add(batch, "TIME");
}

struct survey survey_take(struct batch *batch, struct arena *arena)
{
    redisReply *const *history = batch_take(batch)->element;
    struct survey survey = {
        .trimmed_through = (uint64_t)reply_number(history[0]),
        .history_bytes = (uint64_t)amount_max(reply_number(history[1]), 0),
        .journal_end = (uint64_t)reply_number(batch_take(batch)),
    };

    redisReply *const *incarnation = batch_take(batch)->element;
    survey.incarnation = reply_text(arena, incarnation[0]);
    survey.closed_ms = reply_number(incarnation[1]);
    survey.overlap_ms = batch->ledger->url->sentinels.count > 0 ? SENTINEL_CHECK_MS : 0;

    redisReply *const *quota = batch_take(batch)->element;
    survey.quota_version = (uint64_t)reply_number(quota[0]);
    survey.declaration_digest = reply_text(arena, quota[1]);
    survey.last_change = reply_number(quota[2]);
    survey.longest_validity_ms = reply_number(quota[3]);

    survey.awaited = pool_names_of(arena, batch_take(batch));
    survey.now_ms = reply_time_ms(batch_take(batch));
    return survey;
}

int ledger_survey(struct ledger *ledger, struct arena *arena, struct survey *out,
                  struct berth_error *err)
{
    struct batch batch = batch_begin(ledger, arena);

    survey_ask(&batch);
    TRY(batch_run(&batch, err));
    *out = survey_take(&batch, arena);
    return BERTH_OK;
}

int ledger_refresh(struct ledger *ledger, struct arena *arena, const char *pool, bool *is_due_again,
                   struct berth_error *err)
{
    struct script_call call = {.script = SCRIPT_REFRESH, .arena = arena, .expendable = true};
    const redisReply *reply;

    script_key(&call, KEY_INCARNATION);
    script_text(&call, pool);
    TRY(script_run(ledger, &call, &reply, err));
    if (is_due_again != NULL)
        *is_due_again = reply_number(reply) != 0;
    return BERTH_OK;
}

int64_t survey_lost_grants_end_ms(const struct survey *survey, int64_t validity_ms, int64_t skew_ms)
{
    if (survey->closed_ms == 0)
        return 0;
    return survey->closed_ms + survey->overlap_ms +
           amount_max(survey->longest_validity_ms, validity_ms) + skew_ms;
}
