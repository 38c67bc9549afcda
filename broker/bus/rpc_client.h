/* Calls to a broker. One thread uses a client. */
#ifndef BERTH_BUS_RPC_CLIENT_H
#define BERTH_BUS_RPC_CLIENT_H

#include "bus/endpoint.h"
#include "wire/service.h"

struct rpc_client;

struct rpc_options {
    int64_t timeout_ms;
    /* While the broker is unreachable or not ready, try again until the timeout. */
    bool patient;
    const char *idempotency_key; /* optional */
};

/* It connects at the first call. */
int rpc_client_create(struct rpc_client **out, const struct endpoint *server,
                      struct berth_error *err);
void rpc_client_destroy(struct rpc_client *client);

/* Calls the method that takes this type of request. *response, a pointer to the method's response
 * type, lives in the arena. Returns the broker's status; or BERTH_UNAVAILABLE or
 * BERTH_DEADLINE_EXCEEDED if there was no answer. */
int rpc_call(struct rpc_client *client, struct arena *arena, const ProtobufCMessage *request,
             struct rpc_options options, void *response, struct berth_error *err);

#endif
