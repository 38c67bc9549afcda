#include "ledger/uploads.h"

#include "base/text.h"
#include "ledger/redis.h"

enum {
    LIFETIME_MS = 10 * 60 * 1000,
    MOST_UPLOADS = 64,
    MOST_BYTES = 256 << 20, /* in all uploads together */
};

/* A part at a time, and outside the script, so that Redis is never held for long. */
static int join_parts(struct ledger *ledger, struct arena *arena, const char *digest,
                      unsigned count, ProtobufCBinaryData *out, struct berth_error *err)
{
    struct text whole = {.arena = arena};

    for (unsigned number = 1; number <= count; number++) {
        const redisReply *part;

        TRY(redis_command(ledger, &part, err, "HGET " KEY_UPLOAD " %u", digest, number));
        if (part->type == REDIS_REPLY_NIL)
            return error_set(err, BERTH_ABORTED, "the message was dropped while it was being read");
        text_add_bytes(&whole, part->str, part->len);
    }
    *out = (ProtobufCBinaryData){whole.length, (uint8_t *)text_string(&whole)};
    return BERTH_OK;
}

int ledger_keep_part(struct ledger *ledger, struct arena *arena, const char *digest,
                     const pb_keep_part_request *part, size_t size_limit,
                     pb_keep_part_response *response, struct berth_error *err)
{
    struct script_call call = {.script = SCRIPT_UPLOAD, .arena = arena};
    const redisReply *is_whole;

    script_key(&call, KEY_UPLOADS);
    script_key(&call, arena_printf(arena, KEY_UPLOAD, digest));
    script_text(&call, part->finished ? "finish" : "add");
    script_number(&call, part->number);
    script_number(&call, part->count);
    script_bytes(&call, part->content);
    script_number(&call, LIFETIME_MS);
    script_number(&call, (int64_t)size_limit);
    script_number(&call, MOST_UPLOADS);
    script_number(&call, MOST_BYTES);
    TRY(script_run(ledger, &call, &is_whole, err));

    response->whole = reply_number(is_whole) == 1;
    if (!response->whole)
        return BERTH_OK;
    return join_parts(ledger, arena, digest, part->count, &response->content, err);
}
