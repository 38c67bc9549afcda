#include "ledger/sentinel.h"

#include <errno.h>
#include <stdio.h>

#include "base/clock.h"
#include "ledger/redis.h"

enum {
    CHECK_AFTER_SILENCE_MS = 3000, /* so that timeouts take little of a thread's time */
};

/* Well within a lease, which a worker has to renew on the thread that asks. */
static const struct timeval sentinel_timeout = {.tv_usec = 500000};

static int check_reply(const redisContext *sentinel, const redisReply *reply,
                       struct berth_error *err)
{
    if (reply == NULL)
        return error_set(err, BERTH_UNAVAILABLE, "%s",
                         errno == EAGAIN ? "no answer in time" : sentinel->errstr);
    if (reply->type == REDIS_REPLY_ERROR)
        return error_set(err, BERTH_UNAVAILABLE, "%s", reply->str);
    return BERTH_OK;
}

static int log_in(redisContext *sentinel, const struct redis_login *login, struct berth_error *err)
{
    redisReply *reply =
        redisCommand(sentinel, "AUTH %s %s", redis_login_user(login), login->password);
    const int status = check_reply(sentinel, reply, err);

    freeReplyObject(reply);
    return status;
}

static int read_primary(const redisReply *pair, struct redis_address *out, struct berth_error *err)
{
    if (pair->elements != 2 || pair->element[0]->type != REDIS_REPLY_STRING)
        return error_set(err, BERTH_UNAVAILABLE, "it knows no primary of that name");
    snprintf(out->host, sizeof out->host, "%s", pair->element[0]->str);
    out->port = (int)reply_number(pair->element[1]);
    return BERTH_OK;
}

static int converse(redisContext *sentinel, const struct redis_url *url, struct redis_address *out,
                    struct berth_error *err)
{
    if (sentinel == NULL)
        return error_set(err, BERTH_UNAVAILABLE, "no memory for a connection");
    if (sentinel->err != 0 || redisSetTimeout(sentinel, sentinel_timeout) != REDIS_OK)
        return error_set(err, BERTH_UNAVAILABLE, "%s", sentinel->errstr);
    if (url->sentinel_login.password != NULL)
        TRY(log_in(sentinel, &url->sentinel_login, err));

    redisReply *reply =
        redisCommand(sentinel, "SENTINEL GET-MASTER-ADDR-BY-NAME %s", url->primary_name);
    int status = check_reply(sentinel, reply, err);
    if (status == BERTH_OK)
        status = read_primary(reply, out, err);
    freeReplyObject(reply);
    return status;
}

int sentinel_find_primary(struct sentinel_watch *watch, const struct redis_url *url,
                          struct berth_error *err)
{
    const struct redis_address *address = &url->sentinels.items[watch->current];
    redisContext *sentinel =
        redisConnectWithTimeout(address->host, address->port, sentinel_timeout);
    const int status = converse(sentinel, url, &watch->primary, err);

    redisFree(sentinel);
    watch->next_check_ms =
        clock_steady_ms() + (status == BERTH_OK ? SENTINEL_CHECK_MS : CHECK_AFTER_SILENCE_MS);
    if (status != BERTH_OK)
        error_prefix(err, "Redis at %s is not found: the sentinel at %s, port %d", url->shown,
                     address->host, address->port);
    return status;
}

void sentinel_pass_over(struct sentinel_watch *watch, const struct redis_url *url)
{
    watch->current = (watch->current + 1) % url->sentinels.count;
}

bool sentinel_sees_failover(struct sentinel_watch *watch, const struct redis_url *url)
{
    if (clock_steady_ms() < watch->next_check_ms)
        return false;

    const struct redis_address known = watch->primary;
    if (sentinel_find_primary(watch, url, NULL) != BERTH_OK)
        sentinel_pass_over(watch, url);
    return !redis_address_equal(&watch->primary, &known);
}

void sentinel_doubt_primary(struct sentinel_watch *watch)
{
    watch->next_check_ms = 0;
}
