/* Explain: a pool's latest entry is decided again, with one workload watched. */
#include "engine/explain.h"

#include <inttypes.h>

#include "ledger/inputs.h"
#include "ledger/journal.h"
#include "ledger/pools.h"
#include "service/methods.h"

static int read_latest_entry(struct service_call *call, const char *pool, pb_entry **out,
                             struct berth_error *err)
{
    pb_read_decisions_request *request = PB_NEW(call->arena, read_decisions_request);
    pb_read_decisions_response *page = PB_NEW(call->arena, read_decisions_response);
    struct pool_state state;

    TRY(ledger_read_pool(call->ledger, call->arena, pool, POOL_SUMMARY, &state, err));
    if (state.newest.generation == 0)
        return error_set(err, BERTH_NOT_FOUND, "there is no pool \"%s\"", pool);
    if (state.sequence == 0)
        return error_set(err, BERTH_FAILED_PRECONDITION, "the pool \"%s\" has no answer yet", pool);

    request->cursor = PB_NEW(call->arena, cursor);
    request->cursor->sequence = state.sequence - 1;
    request->limit = 1;
    request->include_views = true;
    TRY(ledger_read_journal(call->ledger, call->arena, request, page, err));
    if (page->n_entries == 0 || page->entries[0]->damage[0] != '\0')
        return error_set(err, BERTH_DATA_LOSS, "the journal cannot give entry %" PRIu64,
                         state.sequence);
    *out = page->entries[0];
    return BERTH_OK;
}

int method_explain(struct service_call *call, const void *request_message, void *response_message,
                   struct berth_error *err)
{
    const pb_explain_request *request = request_message;
    pb_explain_response *response = response_message;
    pb_entry *entry;
    pb_snapshot *snapshot;
    pb_policy *policy;

    TRY(pool_name_check(request->pool, err));
    TRY(read_latest_entry(call, request->pool, &entry, err));
    TRY(ledger_load_input(call->ledger, call->arena, entry->snapshot_digest,
                          PB_DESCRIPTOR(snapshot), &snapshot, err));
    TRY(ledger_load_input(call->ledger, call->arena, entry->policy_digest, PB_DESCRIPTOR(policy),
                          &policy, err));

    const struct engine_input input = {snapshot, policy, entry->view, entry->now_ms};
    response->generation = entry->generation;
    response->sequence = entry->sequence;
    return engine_explain(call->arena, &input, request->workload, &response->explanation, err);
}
