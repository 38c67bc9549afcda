/* A client's connection to one broker. Only the bus includes this. */
#ifndef BERTH_BUS_RPC_LINK_H
#define BERTH_BUS_RPC_LINK_H

#include <nng/nng.h>
#include <stdatomic.h>

#include "bus/endpoint.h"
#include "bus/tls.h"
#include "wire/service.h"

/* It must not move while it is open. */
struct rpc_link {
    struct endpoint broker;
    const struct tls_identity *tls;
    nng_socket socket;
    nng_dialer dialer;
    atomic_int pipe_id; /* 0 while it is not connected; NNG's threads set it */
};

/* It connects at the first call, and at any that finds the connection lost. */
int rpc_link_open(struct rpc_link *link, const struct endpoint *broker,
                  const struct tls_identity *tls, struct berth_error *err);
/* Also takes a zeroed link. */
void rpc_link_close(struct rpc_link *link);

/* Sends the call once, with its timeout_ms as the time for everything. Returns as rpc_call(). */
int rpc_link_call(struct rpc_link *link, struct arena *arena, const pb_call *call,
                  ProtobufCBinaryData *response, struct berth_error *err);

#endif
