/* ReportOutcome. A report is checked against the journal and queued: the pool's holds have one
 * writer, its worker, which takes the report in at its next commit. */
#include <inttypes.h>

#include "base/text.h"
#include "ledger/journal.h"
#include "ledger/pools.h"
#include "service/methods.h"
#include "wire/workload_index.h"

static int read_entry(struct service_call *call, uint64_t sequence, const pb_entry **out,
                      struct berth_error *err)
{
    uint64_t end;
    TRY(ledger_journal_end(call->ledger, &end, err));
    if (sequence == 0 || sequence > end)
        return error_set(err, BERTH_NOT_FOUND, "there is no entry %" PRIu64, sequence);

    pb_read_decisions_request *request = PB_NEW(call->arena, read_decisions_request);
    pb_read_decisions_response *page = PB_NEW(call->arena, read_decisions_response);
    request->cursor = pb_cursor_at(call->arena, sequence - 1);
    request->limit = 1;

    const int status = ledger_read_journal(call->ledger, call->arena, request, page, err);
    if (status == BERTH_OUT_OF_RANGE)
        return error_set(err, status, "entry %" PRIu64 " has expired, and is no longer kept",
                         sequence);
    TRY(status);
    if (page->n_entries == 0)
        return error_set(err, BERTH_NOT_FOUND, "Redis has just lost entry %" PRIu64, sequence);

    *out = page->entries[0];
    if ((*out)->damage[0] != '\0')
        return error_set(err, BERTH_DATA_LOSS, "entry %" PRIu64 ": %s", sequence, (*out)->damage);
    if ((*out)->decisions == NULL)
        return error_set(err, BERTH_NOT_FOUND, "entry %" PRIu64 " has no decisions", sequence);
    return BERTH_OK;
}

static int check_outcomes(struct arena *arena, const pb_report_outcome_request *request,
                          const pb_decision_set *decisions, struct berth_error *err)
{
    struct workload_index granted = workload_index_in(arena);

    for (size_t i = 0; i < decisions->n_decisions; i++) {
        pb_decision *decision = decisions->decisions[i];

        if (decision->verdict != PB_ENUM(VERDICT, WAIT))
            workload_index_put(&granted, decision->workload, decision->uid, decision);
    }
    /* Their hold has no workload, and neither has a report on them. */
    if (decisions->n_evictions > 0)
        workload_index_put(&granted, "", "", decisions->evictions);
    for (size_t i = 0; i < request->n_outcomes; i++) {
        const pb_outcome *outcome = request->outcomes[i];

        if (outcome->kind != PB_ENUM(OUTCOME_KIND, FAILED) &&
            outcome->kind != PB_ENUM(OUTCOME_KIND, DECLINED))
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "the outcome of %s is neither FAILED nor DECLINED", outcome->workload);
        if (workload_index_get(&granted, outcome->workload, outcome->uid) == NULL)
            return error_set(err, BERTH_NOT_FOUND,
                             "entry %" PRIu64 " has no ADMIT or PREEMPT for %s with the UID \"%s\"",
                             request->sequence, outcome->workload, outcome->uid);
    }
    return BERTH_OK;
}

int method_report_outcome(struct service_call *call, const void *request_message,
                          void *response_message, struct berth_error *err)
{
    const pb_report_outcome_request *request = request_message;
    pb_report_outcome_response *response = response_message;
    const pb_entry *entry;

    if (request->n_outcomes == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "the report has no outcome");
    TRY(read_entry(call, request->sequence, &entry, err));
    TRY(access_check_pool(call->access, call->token, entry->pool, err));
    if (request->incarnation[0] != '\0' && !text_equal(request->incarnation, entry->incarnation))
        return error_set(err, BERTH_NOT_FOUND,
                         "Redis has lost entry %" PRIu64 " of that incarnation", request->sequence);
    TRY(check_outcomes(call->arena, request, entry->decisions, err));
    TRY(ledger_time(call->ledger, &response->reported_ms, err));

    pb_report *report = PB_NEW(call->arena, report);
    report->sequence = request->sequence;
    report->reported_ms = response->reported_ms;
    report->outcomes = request->outcomes;
    report->n_outcomes = request->n_outcomes;
    return ledger_add_report(call->ledger, call->arena, entry->pool, report, err);
}
