#include "ledger/forest.h"

#include "ledger/blob.h"
#include "ledger/records.h"

int ledger_read_forest(struct ledger *ledger, struct arena *arena, struct stored_forest *out,
                       struct berth_error *err)
{
    const redisReply *reply;

    TRY(redis_command(ledger, &reply, err, "HMGET " KEY_FOREST " sequence digest changes state"));
    *out = (struct stored_forest){
        .state = PB_NEW(arena, forest_state),
        .sequence = (uint64_t)reply_number(reply->element[0]),
        .digest = reply_text(arena, reply->element[1]),
        .changes = (uint64_t)reply_number(reply->element[2]),
    };
    if (out->sequence == 0)
        return BERTH_OK;

    const int status = blob_unpack(arena, PB_DESCRIPTOR(forest_state),
                                   reply_bytes(reply->element[3]), &out->state, err);
    if (status != BERTH_OK)
        error_prefix(err, "the forest in Redis");
    return status;
}

/* The name of a publish starts with its pool's, which has no newline. */
static const char *call_key(struct arena *arena, const char *key)
{
    char *name = arena_printf(arena, "\nforest\n%s", key);

    return arena_printf(arena, KEY_CALL,
                        digest_of((ProtobufCBinaryData){strlen(name), (uint8_t *)name}).text);
}

static int add_state(struct script_call *call, const struct forest_commit *commit,
                     struct berth_error *err)
{
    ProtobufCBinaryData state;

    TRY(blob_compress(call->arena, commit->state, &state, err));
    script_bytes(call, state);
    script_text(call, commit->entry->answer_digest);
    return BERTH_OK;
}

int ledger_commit_forest(struct ledger *ledger, struct arena *arena,
                         const struct forest_commit *commit, pb_forest_change **answer,
                         struct berth_error *err)
{
    struct script_call call = {.script = SCRIPT_FOREST, .arena = arena};
    pb_forest_change response = **answer;

    response.call_case = 0;
    script_key(&call, KEY_FOREST);
    script_key(&call, call_key(arena, commit->identity.key));
    TRY(script_entry(&call, commit->entry, NULL, err));
    script_text(&call, commit->identity.fingerprint);
    script_bytes(&call, pb_pack(arena, &response.base));
    script_number(&call, commit->identity.remember_ms);
    script_number(&call, (int64_t)commit->read->sequence);
    script_text(&call, commit->read->digest);
    if (commit->entry != NULL)
        TRY(add_state(&call, commit, err));

    /* If only the reply was lost, the script knows the call and answers as it did before. */
    const redisReply *reply;
    int status = script_run(ledger, &call, &reply, err);
    if (status == BERTH_UNAVAILABLE)
        status = script_run(ledger, &call, &reply, err);
    TRY(status);
    return pb_unpack(arena, PB_DESCRIPTOR(forest_change), reply->str, reply->len, answer, err);
}
