/* A cursor is stored as "SEQUENCE INCARNATION". */
#include "ledger/cursors.h"

#include <inttypes.h>
#include <stdlib.h>

#include "ledger/redis.h"

enum {
    CURSOR_LIMIT = 1000
};

int ledger_read_cursor(struct ledger *ledger, struct arena *arena, const char *name,
                       pb_cursor **out, struct berth_error *err)
{
    const redisReply *reply;
    char *rest;

    *out = NULL;
    TRY(redis_command(ledger, &reply, err, "HGET " KEY_CURSORS " %s", name));
    if (reply->type == REDIS_REPLY_NIL)
        return BERTH_OK;

    const uint64_t sequence = strtoull(reply_text(arena, reply), &rest, 10);
    if (rest[0] != ' ')
        return error_set(err, BERTH_DATA_LOSS, "the cursor %s is damaged", name);
    *out = pb_cursor_in(arena, rest + 1, sequence);
    return BERTH_OK;
}

static int check_room(struct ledger *ledger, const char *name, struct berth_error *err)
{
    const redisReply *reply;

    TRY(redis_command(ledger, &reply, err, "HEXISTS " KEY_CURSORS " %s", name));
    if (reply_number(reply) == 1)
        return BERTH_OK;
    TRY(redis_command(ledger, &reply, err, "HLEN " KEY_CURSORS));
    if (reply_number(reply) >= CURSOR_LIMIT)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "%d cursors are kept already",
                         CURSOR_LIMIT);
    return BERTH_OK;
}

int ledger_write_cursor(struct ledger *ledger, struct arena *arena, const char *name,
                        const pb_cursor *cursor, struct berth_error *err)
{
    TRY(check_room(ledger, name, err));
    return redis_command(
        ledger, NULL, err, "HSET " KEY_CURSORS " %s %s", name,
        arena_printf(arena, "%" PRIu64 " %s", cursor->sequence, cursor->incarnation));
}
