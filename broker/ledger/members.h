/* Who is alive, and which worker may decide for which pool. Both run out by Redis's clock unless
 * they are renewed. */
#ifndef BERTH_LEDGER_MEMBERS_H
#define BERTH_LEDGER_MEMBERS_H

#include "bus/endpoint.h"
#include "ledger/blob.h"
#include "ledger/pools.h"

struct members {
    VECTOR_OF(pb_member *);
};

struct census {
    struct members brokers; /* sorted by id */
    struct members workers;
    int64_t now_ms;
};

/* An epoch alone is no fence: after a failover two servers can issue the same one. */
struct lease {
    uint64_t epoch;
    struct token token;
};

struct held_lease {
    const char *pool;
    struct lease lease;
    uint64_t undecided_generation; /* 0 if the pool is not due */
};

struct held_leases {
    VECTOR_OF(struct held_lease);
};

/* Describes this process, under a new id. */
pb_member *member_for_self(struct arena *arena, Berth__V1__Role role);

/* Sets *url, one of the member's, to where others reach the endpoint: at host, or if that is NULL,
 * at the endpoint's own or else the machine's name. An endpoint with no host leaves it alone. */
int member_advertise(struct arena *arena, const pb_member *self, const char *host,
                     struct endpoint endpoint, char **url, struct berth_error *err);

/* The member counts as alive for lifetime_ms more; with 0 it leaves. */
int ledger_heartbeat(struct ledger *ledger, struct arena *arena, const pb_member *member,
                     int64_t lifetime_ms, struct berth_error *err);

int ledger_census(struct ledger *ledger, struct arena *arena, struct census *out,
                  struct berth_error *err);

/* Renews the worker's leases on the wanted pools, takes those that are free, and gives up any
 * other that it has. *held is all that it has afterwards. */
int ledger_keep_leases(struct ledger *ledger, struct arena *arena, const char *worker,
                       const struct pool_names *wanted, int64_t lease_ms, struct held_leases *held,
                       struct berth_error *err);

/* Fills the owner and the lease's epoch of the pool that status names. */
int ledger_read_lease(struct ledger *ledger, struct arena *arena, int64_t now_ms,
                      pb_pool_status *status, struct berth_error *err);

#endif
