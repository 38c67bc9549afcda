#include "client/producer.h"

#include <inttypes.h>

#include "base/amount.h"
#include "base/clock.h"
#include "base/text.h"
#include "ledger/blob.h"
#include "replica/news.h"

/* After this long with no entry, ask whether there will ever be one. */
enum {
    POLL_MS = 1000,
    LAST_CALL_MS = 1000
};

static int64_t time_left_ms(const struct producer *producer)
{
    return producer->deadline_ms - clock_steady_ms();
}

/* Even at the deadline a call gets the time to be answered, so that the error can say more. */
static struct rpc_options options_of(const struct producer *producer)
{
    return (struct rpc_options){amount_max(time_left_ms(producer), LAST_CALL_MS),
                                producer->patient};
}

int producer_publish(const struct producer *producer, const pb_publish_snapshot_request *request,
                     pb_publish_snapshot_response **receipt, struct berth_error *err)
{
    const struct token key = token_random();
    struct rpc_options options = options_of(producer);

    options.idempotency_key = key.text;
    return rpc_call(producer->client, producer->arena, &request->base, options, receipt, err);
}

/* Fails if the pool's snapshot cannot be decided, or the time is up. */
static int check_prospects(const struct producer *producer, const char *pool, uint64_t generation,
                           struct berth_error *err)
{
    const pb_get_status_request *request = PB_NEW(producer->arena, get_status_request);
    pb_get_status_response *status;

    TRY(rpc_call(producer->client, producer->arena, &request->base, options_of(producer), &status,
                 err));

    bool is_stored = !status->ready; /* for all that is known */
    for (size_t i = 0; i < status->n_pools; i++) {
        const pb_pool_status *each = status->pools[i];

        if (!text_equal(each->name, pool))
            continue;
        is_stored = each->generation >= generation;
        if (each->problem[0] != '\0')
            return error_set(err, BERTH_FAILED_PRECONDITION,
                             "generation %" PRIu64 " cannot be decided: %s", each->generation,
                             each->problem);
    }
    if (!is_stored)
        return error_set(err, BERTH_ABORTED,
                         "generation %" PRIu64
                         " is gone: the pool was forgotten, or Redis has lost it",
                         generation);
    if (time_left_ms(producer) <= 0)
        return error_set(err, BERTH_DEADLINE_EXCEEDED,
                         "generation %" PRIu64 " is published, but was not decided in time%s",
                         generation, status->n_workers == 0 ? ": no worker is running" : "");
    return BERTH_OK;
}

int producer_await_answer(const struct producer *producer, const char *pool,
                          const pb_publish_snapshot_response *receipt, pb_decision_set **answer,
                          struct berth_error *err)
{
    pb_read_decisions_request *request = PB_NEW(producer->arena, read_decisions_request);

    request->pool = pb_string(pool);
    request->cursor = receipt->cursor;
    request->limit = 1;
    request->include_latest = true;
    for (int64_t checked_ms = clock_steady_ms();;) {
        pb_read_decisions_response *page;

        request->wait_ms = (uint32_t)amount_max(amount_min(time_left_ms(producer), POLL_MS), 0);
        TRY(rpc_call(producer->client, producer->arena, &request->base, options_of(producer), &page,
                     err));
        request->cursor = page->cursor;

        const pb_entry *entry = page->n_entries > 0 ? page->entries[0] : NULL;
        if (entry != NULL && entry->generation >= receipt->generation) {
            *answer =
                page->latest->sequence == entry->sequence
                    ? page->latest->decisions
                    : news_with_waits(producer->arena, entry->decisions, page->latest->decisions);
            return BERTH_OK;
        }
        if (clock_steady_ms() - checked_ms >= POLL_MS || time_left_ms(producer) <= 0) {
            TRY(check_prospects(producer, pool, receipt->generation, err));
            checked_ms = clock_steady_ms();
        }
    }
}
