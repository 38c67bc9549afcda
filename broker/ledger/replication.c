#include "ledger/replication.h"

#include <inttypes.h>

#include "base/text.h"
#include "ledger/redis.h"
#include "ledger/server_info.h"

enum {
    WAIT_MS = 1000
};

static int require_replicas(const struct redis_url *url, int64_t count, struct berth_error *err)
{
    if (count >= url->replicas)
        return BERTH_OK;
    return error_set(err, BERTH_UNAVAILABLE,
                     "Redis at %s lacks replicas: %" PRId64 " in step, and the URL asks for %d",
                     url->shown, count, url->replicas);
}

int ledger_count_replicas(struct ledger *ledger, struct berth_error *err)
{
    const redisReply *info;

    if (ledger->url->replicas == 0)
        return BERTH_OK;
    TRY(redis_command(ledger, &info, err, "INFO replication"));
    return require_replicas(ledger->url, server_info_live_replicas(info->str), err);
}

static int await_replicas(struct ledger *ledger, struct berth_error *err)
{
    const struct redis_url *url = ledger->url;
    const redisReply *reply;

    /* If every call waited for replicas that are gone, a broker's threads would all be taken. */
    TRY(redis_follow_up(ledger, &reply, err, "INFO replication"));
    TRY(require_replicas(url, server_info_live_replicas(reply->str), err));

    /* WAIT promises only the connection's own writes, with all that came before them. A message
     * counts as one, and needs neither memory nor the disk. */
    TRY(redis_follow_up(ledger, NULL, err, "PUBLISH " KEY_REPLICATED " ?"));
    TRY(redis_follow_up(ledger, &reply, err, "WAIT %d %d", url->replicas, WAIT_MS));
    return require_replicas(url, reply_number(reply), err);
}

int ledger_await_replicas(struct ledger *ledger, struct berth_error *err)
{
    if (ledger->url->replicas == 0)
        return BERTH_OK;

    redisReply *kept = ledger->reply;
    ledger->reply = NULL;

    const int status = await_replicas(ledger, err);
    freeReplyObject(ledger->reply);
    ledger->reply = kept;
    return status;
}

/* The key `replicated` has a sequence up to which the replicas are known to have had the journal.
 * It saves waiting twice for one entry, and keeps history readable while they are away. Two
 * brokers that race may set it back, which costs one more wait. */
int ledger_withhold_unreplicated(struct ledger *ledger, uint64_t start,
                                 pb_read_decisions_response *page, struct berth_error *err)
{
    if (ledger->url->replicas == 0 || page->cursor->sequence == start)
        return BERTH_OK;

    const redisReply *reply;
    TRY(redis_follow_up(ledger, &reply, err, "GET " KEY_REPLICATED));

    const uint64_t replicated = (uint64_t)reply_number(reply);
    if (page->cursor->sequence <= replicated)
        return BERTH_OK;

    const int status = await_replicas(ledger, err);
    if (status == BERTH_OK) {
        /* A full Redis refuses this, and can still be read. */
        redis_follow_up(ledger, NULL, NULL, "SET " KEY_REPLICATED " %" PRIu64, page->end->sequence);
        return BERTH_OK;
    }
    if (replicated <= start)
        return status;

    while (page->n_entries > 0 && page->entries[page->n_entries - 1]->sequence > replicated)
        page->n_entries--;
    page->cursor->sequence = replicated;
    return BERTH_OK;
}
