/* A connection to NATS, of which senders and receivers are made. */
#ifndef BERTH_BRIDGE_NATS_CLIENT_H
#define BERTH_BRIDGE_NATS_CLIENT_H

#include <nats/nats.h>

#include "base/arena.h"
#include "bridge/driver.h"

#define SECOND_NS INT64_C(1000000000)

struct nats_client {
    const struct bus_config *config;
    struct arena arena;
    natsConnection *connection;
    jsCtx *jetstream;
    natsSubscription *subscription; /* to acknowledgements, or to the consumer */
    natsInbox *inbox;               /* a sender's */
};

int nats_client_open(struct nats_client **out, const struct bus_config *config,
                     struct berth_error *err);

/* Its type suits struct bus_driver: the context is a client. */
void nats_client_close(void *context);

/* Fails if the connection is lost, or a permission is lacking: libnats tells that in no other way.
 */
int nats_client_check(const struct nats_client *client, struct berth_error *err);

/* A failure of libnats, as BERTH_UNAVAILABLE. */
int nats_check(natsStatus result, const char *action, struct berth_error *err);

#endif
