#include "ledger/commit.h"

#include "ledger/records.h"

/* What replaces the pool's last answer, and its holds. Without news, the script reads none of it.
 */
static int add_outcome(struct script_call *call, const struct commit *commit,
                       struct berth_error *err)
{
    ProtobufCBinaryData answer = {0};
    ProtobufCBinaryData holds = {0};

    if (commit->is_news) {
        TRY(blob_compress(call->arena, commit->answer, &answer, err));
        TRY(blob_pack(call->arena, &commit->holds->base, &holds, err));
    }
    script_bytes(call, answer);
    script_text(call, commit->entry->answer_digest);
    script_bytes(call, commit->is_news ? commit->waits : (ProtobufCBinaryData){0});
    script_bytes(call, holds);
    return BERTH_OK;
}

static void add_charges(struct script_call *call, const struct text *charges)
{
    script_bytes(call, (ProtobufCBinaryData){charges->length, (uint8_t *)charges->bytes});
}

static void add_share(struct script_call *call, const struct share_update *share)
{
    static const char *const topics[] = {
        [TOPIC_DECLARATION] = "declaration",
        [TOPIC_CLAIMS] = "claims",
        [TOPIC_RELEASES] = "releases",
    };
    static const char *const standings[] = {
        [SHARE_NONE] = "local",
        [SHARE_SOUND] = "sound",
        [SHARE_AWAITED] = "awaited",
    };

    script_number(call, (int64_t)share->quota_version);
    script_number(call, share->seen_change);
    script_text(call, topics[share->topic]);
    script_number(call, share->fresh_until_ms);
    script_number(call, share->recheck_ms);
    script_text(call, standings[share->standing]);
    add_charges(call, &share->local_charges);
    add_charges(call, &share->shared_charges);
    add_charges(call, &share->rises);
    script_bytes(call, share->claims);
}

int ledger_commit(struct ledger *ledger, struct arena *arena, const struct commit *commit,
                  struct commit_result *result, struct berth_error *err)
{
    const pb_entry *entry = commit->entry;
    const struct token commit_id = token_random();
    struct script_call call = {.script = SCRIPT_COMMIT, .arena = arena};

    script_key(&call, arena_printf(arena, KEY_POOL, entry->pool));
    script_key(&call, arena_printf(arena, KEY_REPORTS, entry->pool));
    script_key(&call, KEY_POOLS);
    script_key(&call, KEY_LEASES);
    TRY(script_entry(&call, commit->is_news ? entry : NULL, commit->view, err));
    script_text(&call, entry->pool);
    script_text(&call, commit_id.text);
    script_text(&call, commit->incarnation);
    script_number(&call, (int64_t)commit->lease.epoch);
    script_text(&call, commit->lease.token.text);
    script_number(&call, (int64_t)entry->generation);
    script_number(&call, (int64_t)entry->previous_sequence);
    script_number(&call, entry->shadow ? 0 : commit->validity_ms);
    script_number(&call, (int64_t)commit->reports_taken);
    script_number(&call, (int64_t)commit->open_holds);
    TRY(add_outcome(&call, commit, err));
    add_share(&call, &commit->share);

    /* If only the reply was lost, the script knows the id and answers as it did before. */
    const redisReply *reply = NULL;
    int status = script_run(ledger, &call, &reply, err);
    if (status == BERTH_UNAVAILABLE)
        status = script_run(ledger, &call, &reply, err);
    *result = (struct commit_result){
        .sequence = status == BERTH_OK ? (uint64_t)reply_number(reply) : 0,
        .is_conflict = status == BERTH_ABORTED && text_starts_with(reply->str, "CONFLICT "),
    };
    return status;
}
