/* A worker: one of the replicas that share out the pools and decide for them. */
#ifndef BERTH_REPLICA_REPLICA_H
#define BERTH_REPLICA_REPLICA_H

#include "bus/tls.h"
#include "replica/cycle.h"
#include "service/monitoring.h"

struct replica_settings {
    struct redis_url redis;
    int64_t lease_ms;
    size_t thread_count; /* how many pools it may decide for at once */
    struct cycle_rules rules;
    struct tls_identity tls; /* for brokers that announce snapshots with TLS */
    struct monitoring_settings monitoring;
    const char *advertised_host; /* NULL: the listener's own host, or else the machine's name */
};

/* Works until a signal tells the process to stop, whether or not Redis is there, and then gives its
 * leases back. Call it before the process has any other thread. */
int replica_run(const struct replica_settings *settings, struct berth_error *err);

#endif
