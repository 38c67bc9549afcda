#include "bus/rpc_client.h"

#include <nng/nng.h>
#include <nng/supplemental/util/platform.h>
#include <stdlib.h>

#include "base/amount.h"
#include "base/clock.h"
#include "base/text.h"
#include "bus/rpc_link.h"
#include "bus/sizes.h"

enum {
    RETRY_PAUSE_MS = 50
};

struct rpc_client {
    struct rpc_credentials credentials;
    size_t current; /* the broker to try first: the last that served a call */
    size_t count;
    struct rpc_link links[];
};

static int open_link(struct rpc_link *link, const char *url, size_t length,
                     const struct tls_identity *tls, struct berth_error *err)
{
    struct arena arena = {0};
    struct endpoint broker;
    const int status = endpoint_parse(arena_strndup(&arena, url, length), &broker, err);

    arena_free(&arena);
    TRY(status);
    return rpc_link_open(link, &broker, tls, err);
}

int rpc_client_create(struct rpc_client **out, const char *urls,
                      const struct rpc_credentials *credentials, struct berth_error *err)
{
    size_t count = 1;
    for (const char *at = urls; *at != '\0'; at++)
        count += *at == ',';

    struct rpc_client *client = calloc(1, sizeof *client + count * sizeof *client->links);
    if (client == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a client");
    client->credentials = *credentials;
    client->count = count;

    for (size_t i = 0; i < count; i++) {
        urls += strspn(urls, " ");

        const size_t length = strcspn(urls, ",");
        const int status =
            open_link(&client->links[i], urls, length, &client->credentials.tls, err);
        if (status != BERTH_OK) {
            rpc_client_destroy(client);
            return status;
        }
        urls += length + 1;
    }
    *out = client;
    return BERTH_OK;
}

void rpc_client_destroy(struct rpc_client *client)
{
    if (client == NULL)
        return;
    for (size_t i = 0; i < client->count; i++)
        rpc_link_close(&client->links[i]);
    free(client);
}

struct exchange {
    struct arena *arena;
    const ProtobufCMessageDescriptor *response_type;
    pb_call *call;
    int64_t deadline_ms;
    ProtobufCMessage *response; /* the last that came */
};

static int ask(struct rpc_link *link, struct exchange *exchange, bool is_last,
               struct berth_error *err)
{
    /* A broker that hangs must leave the others some time. */
    const int64_t left_ms = exchange->deadline_ms - clock_steady_ms();
    const int64_t share_ms = is_last ? left_ms : left_ms / 2;
    ProtobufCBinaryData bytes;

    exchange->call->timeout_ms = (uint32_t)amount_min(amount_max(share_ms, 1), INT32_MAX);
    TRY(rpc_link_call(link, exchange->arena, exchange->call, &bytes, err));
    return pb_unpack(exchange->arena, exchange->response_type, bytes.data, bytes.len,
                     &exchange->response, err);
}

/* GetStatus succeeds on a broker that is cut off from Redis, and another may know more. */
static bool says_not_ready(const ProtobufCMessage *response)
{
    return response->descriptor == PB_DESCRIPTOR(get_status_response) &&
           !((const pb_get_status_response *)response)->ready;
}

static int ask_each(struct rpc_client *client, struct exchange *exchange, struct berth_error *err)
{
    struct berth_error causes = {0};
    int status = BERTH_OK;

    for (size_t tried = 1; tried <= client->count; tried++) {
        struct berth_error cause;

        status = ask(&client->links[client->current], exchange, tried == client->count, &cause);
        if (status == BERTH_OK && !says_not_ready(exchange->response))
            return BERTH_OK;
        if (status != BERTH_OK && status != BERTH_UNAVAILABLE && status != BERTH_DEADLINE_EXCEEDED)
            return error_set(err, status, "%s", cause.message);

        /* Brokers that have lost Redis all say the same. */
        if (status != BERTH_OK && strstr(causes.message, cause.message) == NULL) {
            const struct berth_error earlier = causes;

            error_format(&causes, status, "%s%s%s", earlier.message,
                         earlier.status != BERTH_OK ? "; " : "", cause.message);
        }
        client->current = (client->current + 1) % client->count;
    }
    return exchange->response != NULL ? BERTH_OK : error_set(err, status, "%s", causes.message);
}

int rpc_call(struct rpc_client *client, struct arena *arena, const ProtobufCMessage *request,
             struct rpc_options options, void *response, struct berth_error *err)
{
    const ProtobufCMethodDescriptor *method = pb_method_taking(request);
    const int64_t deadline_ms = clock_steady_ms() + options.timeout_ms;
    pb_call *call = PB_NEW(arena, call);

    call->method = pb_string(method->name);
    call->request = pb_pack(arena, request);
    if (client->credentials.token != NULL)
        call->token = pb_string(client->credentials.token);
    if (options.idempotency_key != NULL)
        call->idempotency_key = pb_string(options.idempotency_key);
    if (protobuf_c_message_get_packed_size(&call->base) > CALL_LIMIT)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED,
                         "a request of %zu bytes is over the limit of %zu MiB", call->request.len,
                         CALL_LIMIT / MIB);

    struct exchange exchange = {
        arena, options.response_type != NULL ? options.response_type : method->output, call,
        deadline_ms};
    int status = ask_each(client, &exchange, err);
    while (status == BERTH_UNAVAILABLE && options.patient &&
           deadline_ms - clock_steady_ms() > 2L * RETRY_PAUSE_MS) {
        nng_msleep(RETRY_PAUSE_MS);
        status = ask_each(client, &exchange, err);
    }
    TRY(status);
    memcpy(response, &exchange.response, sizeof exchange.response);
    return BERTH_OK;
}
