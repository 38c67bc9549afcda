/* A REP context serves one call at a time, so there is one for each call that may be open. Each
 * goes round: receiving, with the receiver, sending, and receiving again. */
#include "bus/rpc_server.h"

#include <nng/nng.h>
#include <nng/protocol/reqrep0/rep.h>
#include <stdatomic.h>

#include "bus/sizes.h"
#include "bus/socket.h"

/* A client that does not read its answer gives up its context after this long. */
enum {
    SEND_TIMEOUT_MS = 30000
};

struct rpc_exchange {
    struct rpc_server *server;
    nng_ctx context;
    nng_aio *aio;
    bool sending;
    struct arena arena; /* the call */
};

struct rpc_server {
    struct arena arena; /* the server itself, and its exchanges */
    nng_socket socket;
    rpc_receiver *receiver;
    void *context;
    struct rpc_exchange *exchanges;
    size_t exchange_count;
    atomic_bool closing;
};

static void receive_next(struct rpc_exchange *exchange)
{
    if (exchange->server->closing)
        return;
    exchange->sending = false;
    nng_aio_set_timeout(exchange->aio, NNG_DURATION_INFINITE);
    nng_ctx_recv(exchange->context, exchange->aio);
}

void rpc_answer(struct rpc_exchange *exchange, const pb_reply *reply)
{
    nng_msg *message = exchange->server->closing ? NULL : socket_message("", 0, &reply->base);

    arena_free(&exchange->arena);
    if (message == NULL) {
        receive_next(exchange);
        return;
    }
    exchange->sending = true;
    nng_aio_set_msg(exchange->aio, message);
    nng_aio_set_timeout(exchange->aio, SEND_TIMEOUT_MS);
    nng_ctx_send(exchange->context, exchange->aio);
}

static int open_envelope(struct arena *arena, nng_msg *message, pb_call **out,
                         struct berth_error *err)
{
    const size_t size = nng_msg_len(message);

    if (size > CALL_LIMIT)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED,
                         "a call of %zu bytes is over the limit of %zu MiB", size,
                         CALL_LIMIT / MIB);
    /* An envelope is flat, so decoding only copies it. The rest is for the arena's own blocks. */
    arena->limit = size + 16 * MIB;
    return pb_unpack(arena, PB_DESCRIPTOR(call), nng_msg_body(message), size, out, err);
}

static void on_received(struct rpc_exchange *exchange)
{
    nng_msg *message = nng_aio_get_msg(exchange->aio);
    struct berth_error err;
    pb_call *call = NULL;
    const int status = open_envelope(&exchange->arena, message, &call, &err);

    nng_msg_free(message);
    if (status == BERTH_OK) {
        exchange->server->receiver(exchange->server->context, exchange, call);
        return;
    }

    pb_reply refusal = BERTH__V1__REPLY__INIT;
    refusal.code = (uint32_t)status;
    refusal.message = err.message;
    rpc_answer(exchange, &refusal);
}

static void on_completion(void *argument)
{
    struct rpc_exchange *exchange = argument;
    const bool failed = nng_aio_result(exchange->aio) != 0;

    if (!exchange->sending && !failed) {
        on_received(exchange);
        return;
    }
    if (exchange->sending && failed)
        nng_msg_free(nng_aio_get_msg(exchange->aio));
    receive_next(exchange);
}

static int start(struct rpc_server *server, struct endpoint *endpoint,
                 const struct tls_identity *tls, size_t capacity, struct berth_error *err)
{
    /* Past this limit NNG hangs up without a word, so leave room for a refusal that explains. */
    TRY(socket_open(nng_rep0_open, 2 * CALL_LIMIT, &server->socket, err));

    server->exchanges = ARENA_ARRAY(&server->arena, struct rpc_exchange, capacity);
    for (; server->exchange_count < capacity; server->exchange_count++) {
        struct rpc_exchange *exchange = &server->exchanges[server->exchange_count];

        exchange->server = server;
        if (nng_ctx_open(&exchange->context, server->socket) != 0 ||
            nng_aio_alloc(&exchange->aio, on_completion, exchange) != 0)
            return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for %zu calls", capacity);
        receive_next(exchange);
    }
    return socket_listen(server->socket, endpoint, tls, err);
}

int rpc_server_create(struct rpc_server **out, struct endpoint *endpoint,
                      const struct tls_identity *tls, size_t capacity, rpc_receiver *receiver,
                      void *context, struct berth_error *err)
{
    struct arena arena = {0};
    struct rpc_server *server = ARENA_NEW(&arena, struct rpc_server);

    server->arena = arena;
    server->receiver = receiver;
    server->context = context;

    const int status = start(server, endpoint, tls, capacity, err);
    if (status == BERTH_OK)
        *out = server;
    else
        rpc_server_destroy(server);
    return status;
}

void rpc_server_destroy(struct rpc_server *server)
{
    if (server == NULL)
        return;

    server->closing = true;
    for (size_t i = 0; i < server->exchange_count; i++)
        nng_aio_stop(server->exchanges[i].aio);
    socket_close(server->socket);
    for (size_t i = 0; i < server->exchange_count; i++)
        nng_aio_free(server->exchanges[i].aio);

    struct arena arena = server->arena;
    arena_free(&arena);
}
