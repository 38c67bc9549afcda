/* The server's side of REQ/REP: it takes Calls out of their envelopes, and puts Replies in. */
#ifndef BERTH_BUS_RPC_SERVER_H
#define BERTH_BUS_RPC_SERVER_H

#include "bus/endpoint.h"
#include "bus/tls.h"
#include "wire/service.h"

struct rpc_server;

/* A call that has not been answered yet. */
struct rpc_exchange;

/* Runs on one of NNG's threads, and must not block. call lasts until rpc_answer(). */
typedef void rpc_receiver(void *context, struct rpc_exchange *exchange, const pb_call *call);

/* At most capacity calls are open at once; later ones wait in their connections. A message that is
 * no Call is answered here. Updates the endpoint's port. */
int rpc_server_create(struct rpc_server **out, struct endpoint *endpoint,
                      const struct tls_identity *tls, size_t capacity, rpc_receiver *receiver,
                      void *context, struct berth_error *err);

/* Every exchange must have been answered, and the receiver must answer new ones at once. */
void rpc_server_destroy(struct rpc_server *server);

/* Exactly once for each exchange, from any thread. */
void rpc_answer(struct rpc_exchange *exchange, const pb_reply *reply);

#endif
