#include "bus/rpc_client.h"

#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <nng/supplemental/util/platform.h>
#include <stdlib.h>

#include "base/amount.h"
#include "base/clock.h"
#include "bus/sizes.h"
#include "bus/socket.h"

enum {
    RETRY_PAUSE_MS = 50
};

struct rpc_client {
    struct endpoint_url url;
    nng_socket socket;
    bool dialed; /* from then on NNG redials by itself */
};

int rpc_client_create(struct rpc_client **out, const struct endpoint *server,
                      struct berth_error *err)
{
    nng_socket socket;
    TRY(socket_open(nng_req0_open, REPLY_LIMIT, &socket, err));

    /* Only the caller knows whether a request is safe to send twice. */
    NNG_MUST(nng_socket_set_ms(socket, NNG_OPT_REQ_RESENDTIME, NNG_DURATION_INFINITE));

    struct rpc_client *client = malloc(sizeof *client);
    if (client == NULL) {
        nng_close(socket);
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a client");
    }
    *client = (struct rpc_client){.url = endpoint_format(server), .socket = socket};
    *out = client;
    return BERTH_OK;
}

void rpc_client_destroy(struct rpc_client *client)
{
    if (client == NULL)
        return;
    nng_close(client->socket);
    free(client);
}

static const ProtobufCMethodDescriptor *method_taking(const ProtobufCMessage *request)
{
    const ProtobufCServiceDescriptor *service = PB_DESCRIPTOR(scheduler);
    unsigned at = 0;

    while (service->methods[at].input != request->descriptor) {
        at++;
        BERTH_ASSERT(at < service->n_methods);
    }
    return &service->methods[at];
}

static nng_duration time_left_ms(int64_t deadline_ms)
{
    return (nng_duration)amount_min(amount_max(deadline_ms - clock_steady_ms(), 1), INT32_MAX);
}

/* Returns NNG's error number. */
static int send_and_receive(nng_socket socket, const pb_call *call, int64_t deadline_ms,
                            nng_msg **answer)
{
    nng_msg *question = socket_message("", 0, &call->base);
    if (question == NULL)
        return NNG_ENOMEM;

    NNG_MUST(nng_socket_set_ms(socket, NNG_OPT_SENDTIMEO, time_left_ms(deadline_ms)));
    const int failure = nng_sendmsg(socket, question, 0);
    if (failure != 0) {
        nng_msg_free(question);
        return failure;
    }
    NNG_MUST(nng_socket_set_ms(socket, NNG_OPT_RECVTIMEO, time_left_ms(deadline_ms)));
    return nng_recvmsg(socket, answer, 0);
}

static int attempt(struct rpc_client *client, struct arena *arena, pb_call *call,
                   int64_t deadline_ms, pb_reply **reply, struct berth_error *err)
{
    int failure = client->dialed ? 0 : nng_dial(client->socket, client->url.text, NULL, 0);
    if (failure != 0)
        return error_set(err, BERTH_UNAVAILABLE, "no broker at %s: %s", client->url.text,
                         nng_strerror(failure));
    client->dialed = true;

    nng_msg *answer = NULL;
    call->timeout_ms = (uint32_t)time_left_ms(deadline_ms);
    failure = send_and_receive(client->socket, call, deadline_ms, &answer);
    if (failure != 0)
        return error_set(err,
                         failure == NNG_ETIMEDOUT ? BERTH_DEADLINE_EXCEEDED : BERTH_UNAVAILABLE,
                         "no answer from %s: %s", client->url.text, nng_strerror(failure));

    const int status = pb_unpack(arena, PB_DESCRIPTOR(reply), nng_msg_body(answer),
                                 nng_msg_len(answer), reply, err);
    nng_msg_free(answer);
    if (status != BERTH_OK)
        return error_set(err, BERTH_INTERNAL, "%s does not answer as a broker does",
                         client->url.text);
    if ((*reply)->code != BERTH_OK)
        return error_set(err, (int)(*reply)->code, "%s", (*reply)->message);
    return BERTH_OK;
}

int rpc_call(struct rpc_client *client, struct arena *arena, const ProtobufCMessage *request,
             struct rpc_options options, void *response, struct berth_error *err)
{
    const ProtobufCMethodDescriptor *method = method_taking(request);
    const int64_t deadline_ms = clock_steady_ms() + options.timeout_ms;
    pb_call *call = PB_NEW(arena, call);

    call->method = pb_string(method->name);
    call->request = pb_pack(arena, request);
    if (options.idempotency_key != NULL)
        call->idempotency_key = pb_string(options.idempotency_key);
    if (protobuf_c_message_get_packed_size(&call->base) > CALL_LIMIT)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED,
                         "a request of %zu bytes is over the limit of %zu MiB", call->request.len,
                         CALL_LIMIT / MIB);

    pb_reply *reply = NULL;
    int status = attempt(client, arena, call, deadline_ms, &reply, err);
    while (status == BERTH_UNAVAILABLE && options.patient &&
           time_left_ms(deadline_ms) > 2 * RETRY_PAUSE_MS) {
        nng_msleep(RETRY_PAUSE_MS);
        status = attempt(client, arena, call, deadline_ms, &reply, err);
    }
    TRY(status);
    return pb_unpack(arena, method->output, reply->response.data, reply->response.len, response,
                     err);
}
