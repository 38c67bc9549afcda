/* DescribePool: the queues and nodes on which one of a pool's entries was decided. */
#include "engine/explain.h"
#include "ledger/lookup.h"
#include "service/methods.h"

int method_describe_pool(struct service_call *call, const void *request_message,
                         void *response_message, struct berth_error *err)
{
    const pb_describe_pool_request *request = request_message;
    const struct entry_query query = {
        .pool = request->pool,
        .sequence = request->sequence,
        .at_ms = request->at_ms,
    };
    pb_describe_pool_response *response = response_message;
    pb_entry *entry;
    struct engine_input input;

    TRY(ledger_find_entry(call->ledger, call->arena, query, &entry, err));
    TRY(ledger_load_entry_inputs(call->ledger, call->arena, entry, &input, err));
    response->sequence = entry->sequence;
    response->committed_ms = entry->committed_ms;
    return engine_describe_pool(call->arena, &input, !request->omit_nodes, &response->report, err);
}
