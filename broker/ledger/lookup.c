#include "ledger/lookup.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "ledger/inputs.h"
#include "ledger/journal.h"
#include "ledger/pools.h"
#include "ledger/redis.h"

static int read_entry(struct ledger *ledger, struct arena *arena, uint64_t sequence, pb_entry **out,
                      struct berth_error *err)
{
    pb_read_decisions_request *request = PB_NEW(arena, read_decisions_request);
    pb_read_decisions_response *page = PB_NEW(arena, read_decisions_response);
    uint64_t end;

    TRY(ledger_journal_end(ledger, &end, err));
    if (sequence > end)
        return error_set(err, BERTH_NOT_FOUND,
                         "there is no entry %" PRIu64 ": the journal ends at %" PRIu64, sequence,
                         end);

    request->cursor = pb_cursor_at(arena, sequence - 1);
    request->limit = 1;
    request->include_views = true;

    const int status = ledger_read_journal(ledger, arena, request, page, err);
    request->checkpoint = status == BERTH_OUT_OF_RANGE;
    TRY(request->checkpoint ? ledger_read_journal(ledger, arena, request, page, err) : status);
    if (request->checkpoint && (page->n_entries == 0 || page->entries[0]->sequence != sequence))
        return error_set(err, BERTH_OUT_OF_RANGE,
                         "entry %" PRIu64 " has been trimmed: history begins after %" PRIu64,
                         sequence, page->trimmed_through);
    if (page->n_entries == 0)
        return error_set(err, BERTH_UNAVAILABLE, "Redis has just lost entry %" PRIu64, sequence);

    *out = page->entries[0];
    if ((*out)->damage[0] != '\0')
        return error_set(err, BERTH_DATA_LOSS, "entry %" PRIu64 ": %s", sequence, (*out)->damage);
    if ((*out)->decisions == NULL)
        return error_set(err, BERTH_NOT_FOUND, "entry %" PRIu64 " has no decisions", sequence);
    return BERTH_OK;
}

static int refuse_for_want_of_entry(struct ledger *ledger, struct arena *arena,
                                    struct entry_query query, struct berth_error *err)
{
    const redisReply *oldest;
    struct pool_state state;

    TRY(redis_command(ledger, &oldest, err, "ZRANGE " KEY_ENTRIES " 0 0 WITHSCORES", query.pool));
    if (oldest->elements > 0)
        return error_set(err, BERTH_OUT_OF_RANGE, "the history of the pool \"%s\" begins at %s",
                         query.pool, timestamp_format(reply_number(oldest->element[1])).text);
    TRY(ledger_read_pool(ledger, arena, query.pool, POOL_SUMMARY, &state, err));
    if (state.newest.generation == 0)
        return error_set(err, BERTH_NOT_FOUND, "there is no pool \"%s\"", query.pool);
    return error_set(err, BERTH_FAILED_PRECONDITION, "the pool \"%s\" has no answer yet",
                     query.pool);
}

/* A pool that has been forgotten, or has come with an import, has only its index. */
static int find_sequence(struct ledger *ledger, struct arena *arena, struct entry_query query,
                         uint64_t *out, struct berth_error *err)
{
    const redisReply *found;

    if (query.at_ms == 0) {
        struct pool_state state;

        TRY(ledger_read_pool(ledger, arena, query.pool, POOL_SUMMARY, &state, err));
        *out = state.sequence;
        if (state.sequence != 0)
            return BERTH_OK;
    }
    TRY(redis_command(ledger, &found, err,
                      "ZRANGE " KEY_ENTRIES " %" PRId64 " -inf BYSCORE REV LIMIT 0 1", query.pool,
                      query.at_ms != 0 ? query.at_ms : INT64_MAX));
    if (found->elements == 0)
        return refuse_for_want_of_entry(ledger, arena, query, err);
    *out = (uint64_t)reply_number(found->element[0]);
    return BERTH_OK;
}

int ledger_find_entry(struct ledger *ledger, struct arena *arena, struct entry_query query,
                      pb_entry **out, struct berth_error *err)
{
    if (query.sequence != 0 && query.at_ms != 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "give an entry or a time, and not both");
    if (query.sequence == 0 || query.pool[0] != '\0')
        TRY(pool_name_check(query.pool, err));
    if (query.sequence == 0)
        TRY(find_sequence(ledger, arena, query, &query.sequence, err));
    TRY(read_entry(ledger, arena, query.sequence, out, err));
    if (query.pool[0] != '\0' && !text_equal((*out)->pool, query.pool))
        return error_set(err, BERTH_NOT_FOUND, "entry %" PRIu64 " is of the pool \"%s\"",
                         query.sequence, (*out)->pool);
    return BERTH_OK;
}

int ledger_load_entry_inputs(struct ledger *ledger, struct arena *arena, const pb_entry *entry,
                             struct engine_input *out, struct berth_error *err)
{
    *out = (struct engine_input){.view = entry->view, .now_ms = entry->now_ms};

    int status = ledger_load_input(ledger, arena, entry->snapshot_digest, PB_DESCRIPTOR(snapshot),
                                   &out->snapshot, err);
    if (status == BERTH_OK)
        status = ledger_load_input(ledger, arena, entry->policy_digest, PB_DESCRIPTOR(policy),
                                   &out->policy, err);
    if (status != BERTH_NOT_FOUND && status != BERTH_DATA_LOSS)
        return status;

    pb_entry *still_there;
    TRY(read_entry(ledger, arena, entry->sequence, &still_there, err));
    return BERTH_DATA_LOSS;
}
