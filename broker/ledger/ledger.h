/* A connection to the ledger in Redis. The other headers of this folder say what it can do.
 *
 * It connects when it is first needed, and again after any failure, so a caller only has to try
 * later. While Redis is away, calls fail with BERTH_UNAVAILABLE; a write that failed so may still
 * have taken effect. One thread uses a ledger at a time. */
#ifndef BERTH_LEDGER_LEDGER_H
#define BERTH_LEDGER_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

#include "ledger/redis_url.h"
#include "ledger/scripts.h"
#include "ledger/sentinel.h"

/* Of all that is stored. Raise it when an older berth would misread something. */
#define LEDGER_FORMAT 1

enum {
    LEDGER_BATCH_LIMIT = 8,
    LEDGER_KEPT_INPUTS = 8,
};

/* See ledger_load_lasting_input(). */
struct kept_input {
    char digest[65];
    uint8_t *bytes; /* from malloc(); NULL while the slot is free */
    size_t size;
};

/* Ready for use as `(struct ledger){.url = url}`. The rest is private, but `connection` may be
 * read. */
struct ledger {
    const struct redis_url *url;

    /* These two outlast a connection. */
    struct sentinel_watch sentinels;
    uint64_t connection; /* its number: while that is the same, so is the server */

    bool greeted;
    struct redisContext *redis;
    struct redisReply *reply; /* the last one */
    struct redisReply *batch_replies[LEDGER_BATCH_LIMIT];
    char script_ids[SCRIPT_COUNT][41];

    struct kept_input kept_inputs[LEDGER_KEPT_INPUTS];
    size_t next_kept; /* the slot that is filled next */
};

/* Hangs up, and leaves the ledger ready for use. */
void ledger_close(struct ledger *ledger);

/* Redis's clock, on which leases and validity run. */
int ledger_time(struct ledger *ledger, int64_t *now_ms, struct berth_error *err);

#endif
