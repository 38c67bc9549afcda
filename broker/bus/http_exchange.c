/* libmicrohttpd calls once with a request's head, once for each part of its body, and once more at
 * its end. An answer can be given at the first call, which ends the connection, or at the last. */
#include "bus/http_exchange.h"

#include <gnutls/gnutls.h>
#include <poll.h>
#include <stdlib.h>

#include "base/clock.h"
#include "bus/http_body.h"
#include "bus/http_head.h"

enum {
    SILENCE_TIMEOUT_S = 30, /* while a body or an answer is on its way */
    LINGER_MS = 2000,
    SMALLEST_TO_COMPRESS = 1024,
};

struct exchange {
    struct http_listener *listener;
    struct MHD_Connection *connection;
    struct http_peer peer;
    bool is_over_limit;

    /* The rest is of one request. */
    struct arena arena;
    struct http_request request;
    struct http_body body;
    struct http_response response;
    struct berth_error failure; /* once it is set, what comes of the body is thrown away */
    size_t body_limit;
    size_t received;
    bool leaves_body_unread;
};

static void set_timeout(const struct exchange *exchange, unsigned seconds)
{
    MHD_set_connection_option(exchange->connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}

/* The connection */

/* Left alone, libmicrohttpd asks for a certificate, and takes any or none. */
static void require_certificate(struct MHD_Connection *connection)
{
    static gnutls_typed_vdata_st purpose = {GNUTLS_DT_KEY_PURPOSE_OID,
                                            (unsigned char *)"1.3.6.1.5.5.7.3.2"}; /* a client's */
    gnutls_session_t session =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;

    gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUIRE);
    gnutls_session_set_verify_cert2(session, &purpose, 1, 0);
}

static void forget_request(struct exchange *exchange)
{
    http_body_clear(&exchange->body);
    arena_free(&exchange->arena);
    http_peer_hold(&exchange->listener->peers, &exchange->peer, 0, NULL);
    exchange->request = (struct http_request){.arena = &exchange->arena};
    exchange->response = (struct http_response){0};
    exchange->failure.status = BERTH_OK;
    exchange->received = 0;
}

/* NULL if memory is short; the connection is then closed at its first request. */
static struct exchange *open_exchange(struct http_listener *listener,
                                      struct MHD_Connection *connection)
{
    const int socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct exchange *exchange = malloc(sizeof *exchange);

    if (listener->settings.address.has_tls && listener->settings.tls.authority != NULL)
        require_certificate(connection);
    if (exchange != NULL) {
        *exchange = (struct exchange){listener, connection, .request.arena = &exchange->arena};
        exchange->is_over_limit = !http_peer_join(&listener->peers, &exchange->peer, socket);
    }
    return exchange;
}

void exchange_on_connection(void *listener, struct MHD_Connection *connection, void **slot,
                            enum MHD_ConnectionNotificationCode event)
{
    struct exchange *exchange = *slot;

    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = open_exchange(listener, connection);
    } else if (exchange != NULL) {
        forget_request(exchange);
        http_peer_leave(&exchange->listener->peers, &exchange->peer);
        free(exchange);
    }
}

/* The answer */

static bool add_headers(struct MHD_Response *out, const struct http_response *response)
{
    bool is_whole = MHD_add_response_header(out, "X-Content-Type-Options", "nosniff") == MHD_YES;

    if (response->content_type != NULL)
        is_whole &= MHD_add_response_header(out, "Content-Type", response->content_type) == MHD_YES;
    for (size_t i = 0; i < COUNT_OF(response->headers); i++) {
        const struct http_field *header = &response->headers[i];

        if (header->name != NULL)
            is_whole &= MHD_add_response_header(out, header->name, header->value) == MHD_YES;
    }
    return is_whole;
}

static enum MHD_Result send_answer(struct exchange *exchange)
{
    struct http_response *response = &exchange->response;

    if (exchange->failure.status != BERTH_OK)
        http_describe_failure(&exchange->arena, &exchange->failure, response);

    struct MHD_Response *out = MHD_create_response_from_buffer(
        response->body.len, response->body.data, MHD_RESPMEM_PERSISTENT);
    if (out == NULL)
        return MHD_NO;

    set_timeout(exchange, SILENCE_TIMEOUT_S);
    http_peer_await(&exchange->listener->peers, &exchange->peer, true);

    const enum MHD_Result result =
        add_headers(out, response) ? MHD_queue_response(exchange->connection, response->status, out)
                                   : MHD_NO;
    MHD_destroy_response(out);
    return result;
}

static int make_answer(void *context, struct berth_error *err)
{
    struct exchange *exchange = context;
    struct http_listener *listener = exchange->listener;
    struct http_response *response = &exchange->response;

    TRY(http_body_check_end(&exchange->body, err));
    exchange->request.body = exchange->body.content;
    TRY(listener->handler.answer(listener->handler.context, &exchange->request, response, err));
    http_body_clear(&exchange->body);

    if (response->body.len >= SMALLEST_TO_COMPRESS) {
        http_add_header(response, "Vary", "Accept-Encoding");
        if (http_accepts_gzip(&exchange->request) &&
            http_gzip(&exchange->arena, response->body, &response->body))
            http_add_header(response, "Content-Encoding", "gzip");
    }
    return http_peer_hold(&listener->peers, &exchange->peer, exchange->arena.held, err);
}

static enum MHD_Result take_end(struct exchange *exchange)
{
    if (exchange->failure.status != BERTH_OK)
        return send_answer(exchange);

    set_timeout(exchange, 0);
    http_peer_await(&exchange->listener->peers, &exchange->peer, false);
    if (arena_guard(&exchange->arena, make_answer, exchange, &exchange->failure) != BERTH_OK) {
        http_body_clear(&exchange->body);
        arena_free(&exchange->arena);
    } else {
        exchange->failure.status = BERTH_OK; /* the handler may have got over one */
    }
    return send_answer(exchange);
}

/* The head */

static enum MHD_Result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    struct http_request *request = context;

    (void)kind;
    request->headers.items[request->headers.count++] = (struct http_field){name, value};
    return MHD_YES;
}

static int admit(void *context, struct berth_error *err)
{
    struct exchange *exchange = context;
    const struct http_listener *listener = exchange->listener;
    struct http_request *request = &exchange->request;
    struct http_framing framing;

    const int count = MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, NULL, NULL);
    request->headers.items = ARENA_ARRAY(request->arena, struct http_field, (size_t)count);
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, note_header, request);

    if (exchange->is_over_limit)
        return error_set(err, BERTH_UNAVAILABLE, "the server already has %d connections",
                         HTTP_CONNECTION_LIMIT);
    TRY(http_head_check(&listener->settings, request, &framing, &exchange->response, err));
    TRY(listener->handler.admit(listener->handler.context, request, &exchange->body_limit,
                                &exchange->response, err));
    if (framing.length > exchange->body_limit) {
        exchange->response.status = MHD_HTTP_CONTENT_TOO_LARGE;
        return http_body_refuse_size(exchange->body_limit, err);
    }
    exchange->body = (struct http_body){exchange->body_limit, framing.is_gzip};
    return BERTH_OK;
}

static enum MHD_Result take_head(struct exchange *exchange, const char *method)
{
    exchange->request.method = method;
    set_timeout(exchange, SILENCE_TIMEOUT_S);
    http_peer_await(&exchange->listener->peers, &exchange->peer, true);
    if (arena_guard(&exchange->arena, admit, exchange, &exchange->failure) == BERTH_OK) {
        exchange->failure.status = BERTH_OK;
        return MHD_YES;
    }
    exchange->leaves_body_unread = true;
    return send_answer(exchange);
}

/* The body */

static int collect(struct exchange *exchange, ProtobufCBinaryData part, struct berth_error *err)
{
    if (exchange->received > exchange->body_limit)
        return http_body_refuse_size(exchange->body_limit, err);
    while (part.len > 0) {
        TRY(http_body_add(&exchange->body, &part, err));
        TRY(http_peer_hold(&exchange->listener->peers, &exchange->peer, exchange->body.content.len,
                           err));
    }
    return BERTH_OK;
}

static enum MHD_Result take_part(struct exchange *exchange, const char *bytes, size_t *size)
{
    const ProtobufCBinaryData part = {*size, (uint8_t *)bytes};

    exchange->received += *size;
    *size = 0;
    if (exchange->failure.status == BERTH_OK &&
        collect(exchange, part, &exchange->failure) != BERTH_OK) {
        http_body_clear(&exchange->body);
        http_peer_hold(&exchange->listener->peers, &exchange->peer, 0, NULL);
        if (exchange->failure.status == BERTH_RESOURCE_EXHAUSTED)
            exchange->response.status = MHD_HTTP_CONTENT_TOO_LARGE;
    }
    return exchange->received <= 2 * exchange->body_limit ? MHD_YES : MHD_NO;
}

/* The request */

/* Only here is the target as it was sent. */
void *exchange_on_target(void *listener, const char *target, struct MHD_Connection *connection)
{
    struct exchange *exchange =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    const size_t size = strlen(target) + 1;
    char *copy = exchange != NULL ? arena_try_alloc(&exchange->arena, size) : NULL;

    (void)listener;
    if (copy == NULL)
        return NULL;
    exchange->request.target = memcpy(copy, target, size);
    return exchange;
}

enum MHD_Result exchange_on_request(void *listener, struct MHD_Connection *connection,
                                    const char *path, const char *method, const char *version,
                                    const char *bytes, size_t *size, void **slot)
{
    struct exchange *exchange = *slot;

    (void)listener, (void)connection, (void)path, (void)version;
    if (exchange == NULL)
        return MHD_NO;
    if (exchange->request.method == NULL)
        return take_head(exchange, method);
    return *size > 0 ? take_part(exchange, bytes, size) : take_end(exchange);
}

/* Closing a socket with unread bytes resets it, and a client that is still sending would then never
 * see why it was refused. */
static void linger(int socket)
{
    const int64_t deadline_ms = clock_steady_ms() + LINGER_MS;
    struct pollfd readable = {socket, POLLIN};
    char waste[16 * 1024];

    shutdown(socket, SHUT_WR);
    for (int64_t left_ms = LINGER_MS; left_ms > 0; left_ms = deadline_ms - clock_steady_ms()) {
        if (poll(&readable, 1, (int)left_ms) <= 0 || recv(socket, waste, sizeof waste, 0) <= 0)
            return;
    }
}

void exchange_on_end(void *listener, struct MHD_Connection *connection, void **slot,
                     enum MHD_RequestTerminationCode cause)
{
    struct exchange *exchange = *slot;

    (void)listener, (void)connection;
    if (exchange == NULL)
        return;
    forget_request(exchange);
    if (exchange->leaves_body_unread && cause == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        linger(exchange->peer.socket);
    set_timeout(exchange, HTTP_IDLE_TIMEOUT_S);
    http_peer_await(&exchange->listener->peers, &exchange->peer, true);
}
