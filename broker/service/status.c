/* GetStatus. */
#include "base/amount.h"
#include "base/text.h"
#include "ledger/attempts.h"
#include "ledger/members.h"
#include "ledger/readiness.h"
#include "ledger/survey.h"
#include "service/methods.h"

static int describe_pool(struct service_call *call, const struct census *census,
                         pb_pool_status *status, struct berth_error *err)
{
    struct pool_state state;

    TRY(ledger_read_pool(call->ledger, call->arena, status->name, POOL_SUMMARY, &state, err));
    status->shadow = state.newest.shadow;
    status->generation = state.newest.generation;
    status->taken_at_ms = state.newest.taken_at_ms;
    status->decided_generation = state.decided_generation;
    status->sequence = state.sequence;
    status->holds = state.open_holds;
    status->problem = pb_string(state.problem);
    if (state.decided_generation < state.newest.generation)
        status->lag_ms = amount_max(census->now_ms - state.newest.received_ms, 1);

    TRY(ledger_read_crashes(call->ledger, call->arena, status, err));
    TRY(ledger_read_lease(call->ledger, call->arena, census->now_ms, status, err));
    VECTOR_EACH (worker, &census->workers) {
        if (text_equal((*worker)->id, status->owner))
            status->owner_pid = (*worker)->pid;
    }
    return BERTH_OK;
}

/* Leaves the response alone if it fails. */
static int describe_all(struct service_call *call, pb_get_status_response *response,
                        struct berth_error *err)
{
    struct census census;
    struct pool_names names;
    struct survey survey;

    TRY(ledger_check_writable(call->ledger, err));
    TRY(ledger_census(call->ledger, call->arena, &census, err));
    TRY(ledger_list_pools(call->ledger, call->arena, &names, err));

    pb_pool_status **pools = ARENA_ARRAY(call->arena, pb_pool_status *, names.count);
    for (size_t i = 0; i < names.count; i++) {
        pools[i] = PB_NEW(call->arena, pool_status);
        pools[i]->name = pb_string(names.items[i]);
        TRY(describe_pool(call, &census, pools[i], err));
    }
    TRY(ledger_refresh(call->ledger, call->arena, "", NULL, err));
    TRY(ledger_survey(call->ledger, call->arena, &survey, err));

    pb_history_status *history = PB_NEW(call->arena, history_status);
    TRY(ledger_describe_history(call->ledger, &survey, history, err));
    history->keep_ms = call->service->retention.age_ms;
    history->keep_bytes = (uint64_t)call->service->retention.bytes;

    response->history = history;
    response->brokers = census.brokers.items;
    response->n_brokers = census.brokers.count;
    response->workers = census.workers.items;
    response->n_workers = census.workers.count;
    response->pools = pools;
    response->n_pools = names.count;
    response->end = pb_cursor_in(call->arena, survey.incarnation, survey.journal_end);
    response->awaited_pools = (char **)survey.awaited.items;
    response->n_awaited_pools = survey.awaited.count;
    if (survey.awaited.count > 0)
        response->awaited_after_ms = survey_lost_grants_end_ms(&survey, 0, call->service->skew_ms);
    return BERTH_OK;
}

int method_get_status(struct service_call *call, const void *request_message,
                      void *response_message, struct berth_error *err)
{
    pb_get_status_response *response = response_message;

    (void)request_message;
    response->version = pb_string(BERTH_VERSION);
    response->ready = describe_all(call, response, err) == BERTH_OK;
    if (!response->ready)
        response->problem = arena_strdup(call->arena, err->message);
    return BERTH_OK;
}
