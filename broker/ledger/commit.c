#include "ledger/commit.h"

#include <inttypes.h>

#include "base/text.h"
#include "ledger/redis.h"

static int add_blob(struct script_call *call, const ProtobufCMessage *message,
                    struct berth_error *err)
{
    ProtobufCBinaryData blob;

    TRY(blob_pack(call->arena, message, &blob, err));
    script_bytes(call, blob);
    return BERTH_OK;
}

/* No name has a NUL in it, so NULs keep the parts of a cell apart. */
static void add_charge(struct script_call *call, const pb_charge *charge)
{
    struct text cell = {.arena = call->arena};

    text_add_bytes(&cell, charge->queue, strlen(charge->queue) + 1);
    text_add_bytes(&cell, charge->flavor, strlen(charge->flavor) + 1);
    text_add(&cell, charge->resource);
    script_bytes(call, (ProtobufCBinaryData){cell.length, (uint8_t *)cell.bytes});
    script_text(call,
                arena_printf(call->arena, "%" PRId64 " %" PRId64, charge->used, charge->planned));
}

int ledger_commit(struct ledger *ledger, struct arena *arena, const struct commit *commit,
                  uint64_t *sequence, struct berth_error *err)
{
    const pb_entry *entry = commit->entry;
    const struct token commit_id = token_random();
    struct script_call call = {.script = SCRIPT_COMMIT, .arena = arena};

    script_key(&call, arena_printf(arena, KEY_POOL, entry->pool));
    script_key(&call, arena_printf(arena, KEY_CHARGES, entry->pool));
    script_key(&call, arena_printf(arena, KEY_REPORTS, entry->pool));
    script_key(&call, KEY_POOLS);
    script_key(&call, KEY_LEASES);
    script_key(&call, KEY_JOURNAL);
    script_key(&call, KEY_SEQUENCE);
    script_text(&call, entry->pool);
    script_text(&call, commit_id.text);
    script_number(&call, (int64_t)commit->lease.epoch);
    script_text(&call, commit->lease.token.text);
    script_number(&call, (int64_t)entry->generation);
    script_number(&call, (int64_t)entry->previous_sequence);
    script_number(&call, entry->shadow ? 0 : commit->validity_ms);
    script_number(&call, (int64_t)commit->reports_taken);
    script_number(&call, (int64_t)commit->open_holds);
    TRY(add_blob(&call, &entry->base, err));
    TRY(add_blob(&call, &commit->answer->base, err));
    TRY(add_blob(&call, &commit->holds->base, err));
    for (size_t i = 0; i < commit->charge_count; i++)
        add_charge(&call, commit->charges[i]);

    /* If only the reply was lost, the script knows the id and answers as it did before. */
    const redisReply *reply;
    int status = script_run(ledger, &call, &reply, err);
    if (status == BERTH_UNAVAILABLE)
        status = script_run(ledger, &call, &reply, err);
    if (status == BERTH_OK)
        *sequence = (uint64_t)reply_number(reply);
    return status;
}
