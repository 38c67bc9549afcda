/* Explain: an entry is decided again, with one workload watched. */
#include "engine/explain.h"

#include "ledger/lookup.h"
#include "service/methods.h"

int method_explain(struct service_call *call, const void *request_message, void *response_message,
                   struct berth_error *err)
{
    const pb_explain_request *request = request_message;
    const struct entry_query query = {request->pool, request->sequence, request->at_ms};
    pb_explain_response *response = response_message;
    struct engine_input input;
    pb_entry *entry;

    TRY(ledger_find_entry(call->ledger, call->arena, query, &entry, err));
    TRY(ledger_load_entry_inputs(call->ledger, call->arena, entry, &input, err));
    response->pool = entry->pool;
    response->generation = entry->generation;
    response->sequence = entry->sequence;
    response->committed_ms = entry->committed_ms;
    return engine_explain(call->arena, &input, request->workload, &response->explanation, err);
}
