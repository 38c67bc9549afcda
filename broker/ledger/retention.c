#include "ledger/retention.h"

#include "ledger/records.h"

int ledger_trim(struct ledger *ledger, struct arena *arena, struct retention bounds,
                size_t *trimmed, struct berth_error *err)
{
    struct script_call call = {.script = SCRIPT_TRIM, .arena = arena, .expendable = true};
    const redisReply *count;

    script_key(&call, KEY_JOURNAL);
    script_key(&call, KEY_CHECKPOINT);
    script_key(&call, KEY_HISTORY);
    script_key(&call, KEY_LINES);
    script_key(&call, KEY_PIECES);
    script_number(&call, bounds.age_ms);
    script_number(&call, bounds.bytes);
    TRY(script_run(ledger, &call, &count, err));
    *trimmed = (size_t)reply_number(count);
    return BERTH_OK;
}

int ledger_describe_history(struct ledger *ledger, const struct survey *survey,
                            pb_history_status *status, struct berth_error *err)
{
    const redisReply *oldest;

    TRY(redis_command(ledger, &oldest, err, "XRANGE " KEY_JOURNAL " - + COUNT 1"));
    status->trimmed_through = survey->trimmed_through;
    status->bytes = survey->history_bytes;
    if (oldest->elements > 0)
        status->oldest_ms = reply_number(record_field(oldest->element[0], "committed_ms"));
    return BERTH_OK;
}
