/* Asking Redis Sentinel where the primary is. */
#ifndef BERTH_LEDGER_SENTINEL_H
#define BERTH_LEDGER_SENTINEL_H

#include <stdint.h>

#include "ledger/redis_url.h"

/* For so long after a failover, a connection may go on with the old primary. */
enum {
    SENTINEL_CHECK_MS = 1000
};

/* Ready for use when zeroed. */
struct sentinel_watch {
    size_t current; /* which of the URL's sentinels to ask: the same one, until it fails */
    struct redis_address primary;
    int64_t next_check_ms; /* by the steady clock */
};

/* Asks the current sentinel, and sets watch->primary. Fails with BERTH_UNAVAILABLE. */
int sentinel_find_primary(struct sentinel_watch *watch, const struct redis_url *url,
                          struct berth_error *err);

/* Makes the next sentinel the current one. */
void sentinel_pass_over(struct sentinel_watch *watch, const struct redis_url *url);

/* Whether another server has become the primary. The old one does not say so: it takes writes, all
 * of which will be lost, until the sentinels reach it, and that is seconds later at best.
 *
 * It may be called for every command, as it asks at most once a second. Silence is no failover. */
bool sentinel_sees_failover(struct sentinel_watch *watch, const struct redis_url *url);

/* Has the next sentinel_sees_failover() ask, however lately it has. */
void sentinel_doubt_primary(struct sentinel_watch *watch);

#endif
