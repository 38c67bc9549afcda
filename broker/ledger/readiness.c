#include "ledger/readiness.h"

#include "base/log.h"
#include "base/text.h"
#include "ledger/redis.h"

static void warn_of_risks(struct ledger *ledger, const char *component)
{
    static const struct {
        const char *setting;
        const char *safe;
        const char *risk;
    } settings[] = {
        {"maxmemory-policy", "noeviction", "when it is full it may drop holds and history"},
        {"appendonly", "yes", "a restart loses commits, and work may then be granted twice"},
        {"appendfsync", "always", "a power cut can lose the last commits"},
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const redisReply *pair;

        /* A hosted Redis may forbid CONFIG. */
        if (redis_command(ledger, &pair, NULL, "CONFIG GET %s", settings[i].setting) == BERTH_OK &&
            pair->elements == 2 && !text_equal(pair->element[1]->str, settings[i].safe))
            log_warn(component, "Redis has %s %s: %s", settings[i].setting, pair->element[1]->str,
                     settings[i].risk);
    }
}

void readiness_update(struct readiness *readiness, struct ledger *ledger, int status,
                      const struct berth_error *err)
{
    if (status == BERTH_OK && !readiness->ready) {
        log_info(readiness->component, "ready: Redis is at %s", ledger->url->shown);
        warn_of_risks(ledger, readiness->component);
        readiness->cause = (struct berth_error){0};
    } else if (status != BERTH_OK && !text_equal(readiness->cause.message, err->message)) {
        log_warn(readiness->component, "not ready: %s", err->message);
        readiness->cause = *err;
    }
    readiness->ready = status == BERTH_OK;
}

int ledger_check_writable(struct ledger *ledger, struct berth_error *err)
{
    /* No member has this id, so it is a write that changes nothing. */
    return redis_command(ledger, NULL, err, "HDEL " KEY_MEMBERS " nobody");
}
