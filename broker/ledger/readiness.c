#include "ledger/readiness.h"

#include "base/log.h"
#include "base/text.h"
#include "ledger/redis.h"
#include "ledger/replication.h"
#include "ledger/server_info.h"

static void warn_of_risks(struct ledger *ledger, const char *component)
{
    const redisReply *reply;
    if (redis_command(ledger, &reply, NULL, "INFO") != BERTH_OK)
        return;

    const struct info_value policy = server_info_value(reply->str, "maxmemory_policy");
    if (policy.text[0] != '\0' && !text_equal(policy.text, "noeviction"))
        log_warn(component,
                 "Redis has maxmemory-policy %s: when it is full it may drop holds and history; "
                 "set it to noeviction",
                 policy.text);

    /* INFO does not tell the last of these, and a careful ACL forbids CONFIG. */
    if (text_equal(server_info_value(reply->str, "aof_enabled").text, "0"))
        log_warn(component, "Redis has appendonly no: a restart loses commits, and work may then "
                            "be granted twice; set it to yes");
    else if (redis_command(ledger, &reply, NULL, "CONFIG GET appendfsync") == BERTH_OK &&
             reply->elements == 2 && !text_equal(reply->element[1]->str, "always"))
        log_warn(component,
                 "Redis has appendfsync %s: a power cut can lose the last commits; with always it "
                 "cannot",
                 reply->element[1]->str);
}

void readiness_update(struct readiness *readiness, struct ledger *ledger, int status,
                      const struct berth_error *err)
{
    const struct redis_address *primary = &ledger->sentinels.primary;

    /* A failover can pass without a failure. */
    if (status == BERTH_OK &&
        (!readiness->ready || !redis_address_equal(&readiness->primary, primary))) {
        log_info(readiness->component, "ready: Redis is at %s", ledger->url->shown);
        if (ledger->url->sentinels.count > 0)
            log_info(readiness->component, "the primary is %s, port %d", primary->host,
                     primary->port);
        readiness->primary = *primary;
        readiness->cause = (struct berth_error){0};
        warn_of_risks(ledger, readiness->component);
    } else if (status != BERTH_OK && !text_equal(readiness->cause.message, err->message)) {
        log_warn(readiness->component, "not ready: %s", err->message);
        readiness->cause = *err;
    }
    readiness->ready = status == BERTH_OK;
}

int ledger_check_writable(struct ledger *ledger, struct berth_error *err)
{
    /* No member has this id, so it is a write that changes nothing. */
    TRY(redis_command(ledger, NULL, err, "HDEL " KEY_MEMBERS " nobody"));
    return ledger_await_replicas(ledger, err);
}
