/* The methods on what was decided: ReadDecisions, GetInput and ImportJournal. */
#include "base/amount.h"
#include "ledger/import.h"
#include "ledger/inputs.h"
#include "ledger/journal.h"
#include "ledger/pools.h"
#include "ledger/replication.h"
#include "service/methods.h"

enum {
    LONGEST_WAIT_MS = 30000
};

static int add_latest_answer(struct service_call *call, const char *pool,
                             pb_read_decisions_response *response, struct berth_error *err)
{
    struct pool_state state;

    TRY(ledger_read_pool(call->ledger, call->arena, pool, POOL_ANSWER, &state, err));
    if (state.sequence > response->cursor->sequence)
        TRY(ledger_await_replicas(call->ledger, err));
    response->latest = PB_NEW(call->arena, answer);
    response->latest->sequence = state.sequence;
    response->latest->decisions = state.answer;
    return BERTH_OK;
}

int method_read_decisions(struct service_call *call, const void *request_message,
                          void *response_message, struct berth_error *err)
{
    const pb_read_decisions_request *request = request_message;
    pb_read_decisions_response *response = response_message;

    if (request->pool[0] != '\0' || request->include_latest)
        TRY(pool_name_check(request->pool, err));
    if (call->answers_in_json)
        TRY(ledger_read_journal(call->ledger, call->arena, request, response, err));
    else
        TRY(ledger_read_journal_sealed(call->ledger, call->arena, request, response, err));

    const uint64_t start =
        request->cursor != NULL ? request->cursor->sequence : response->trimmed_through;
    if (response->incarnation_change == NULL && !request->checkpoint &&
        response->cursor->sequence == start)
        call->wait_ms = amount_min(request->wait_ms, LONGEST_WAIT_MS);
    if (request->include_latest && response->n_entries > 0)
        TRY(add_latest_answer(call, request->pool, response, err));
    return BERTH_OK;
}

int method_get_input(struct service_call *call, const void *request_message, void *response_message,
                     struct berth_error *err)
{
    const pb_get_input_request *request = request_message;
    pb_get_input_response *response = response_message;

    if (!digest_is_valid(request->digest))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "a digest is 64 lower-case hexadecimal digits");
    return ledger_get_input(call->ledger, call->arena, request->digest, &response->content, err);
}

int method_import_journal(struct service_call *call, const void *request_message,
                          void *response_message, struct berth_error *err)
{
    (void)response_message;
    return ledger_import(call->ledger, call->arena, request_message, err);
}
