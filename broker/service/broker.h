/* A broker: the service on its sockets. It keeps nothing that Redis cannot give back. */
#ifndef BERTH_SERVICE_BROKER_H
#define BERTH_SERVICE_BROKER_H

#include "bus/tls.h"
#include "ledger/retention.h"
#include "service/gateway.h"

struct broker_settings {
    struct redis_url redis;
    struct endpoint rpc;
    struct endpoint snapshots; /* with no host, a feed is shut */
    struct endpoint decisions;
    struct http_settings http; /* with no host, there is no such listener */
    enum mcad_exposure mcad;
    const char *advertised_host; /* NULL: each socket's own host, or else the machine's name */
    int64_t skew_ms;
    struct retention retention;
    struct tls_identity tls; /* for the sockets that have TLS */
    struct access *access;   /* NULL if there are no tokens */
};

/* Serves until a signal tells the process to stop, whether or not Redis is there. listening is
 * called once the sockets are open. Call it before the process has any other thread. */
int broker_run(const struct broker_settings *settings, void (*listening)(const char *rpc_url),
               struct berth_error *err);

#endif
