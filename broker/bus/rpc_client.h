/* Calls to any of several brokers. One thread uses a client. */
#ifndef BERTH_BUS_RPC_CLIENT_H
#define BERTH_BUS_RPC_CLIENT_H

#include "bus/endpoint.h"
#include "bus/tls.h"
#include "wire/service.h"

struct rpc_client;

/* What it points to must last as long as the client. */
struct rpc_credentials {
    const char *token;       /* optional */
    struct tls_identity tls; /* for tls+tcp:// addresses */
};

struct rpc_options {
    int64_t timeout_ms;
    /* While every broker is unreachable or not ready, try again until the timeout. */
    bool patient;
    const char *idempotency_key; /* optional */
    /* To decode the response with; NULL for the method's own type. */
    const ProtobufCMessageDescriptor *response_type;
};

/* urls has one address, or several with commas between them. It connects when it needs to. */
int rpc_client_create(struct rpc_client **out, const char *urls,
                      const struct rpc_credentials *credentials, struct berth_error *err);
void rpc_client_destroy(struct rpc_client *client);

/* Calls the method that takes this type of request. *response, a pointer to the method's response
 * type, lives in the arena. Returns the broker's status; or BERTH_UNAVAILABLE or
 * BERTH_DEADLINE_EXCEEDED if no broker could serve it.
 *
 * A broker that fails so is passed over for the next, which gets the same call: a request that must
 * not count twice needs an idempotency key. */
int rpc_call(struct rpc_client *client, struct arena *arena, const ProtobufCMessage *request,
             struct rpc_options options, void *response, struct berth_error *err);

#endif
