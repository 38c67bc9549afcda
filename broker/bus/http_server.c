/* When NNG refuses a request itself, it leaves the body unread and takes that for the next request.
 * So one handler gets every method and path, reads the body itself, and closes the connection
 * whenever it has not. Only a request with no Host, or with a target such as `*`, never gets here.
 */
#include "bus/http_server.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "bus/sizes.h"
#include "bus/socket.h"
#include "wire/json_printer.h"

#include <nng/supplemental/http/http.h> /* after nng.h, which it needs */

/* For reading a request and writing its answer. */
#define REQUEST_MEMORY_LIMIT (128 * MIB)

enum {
    OPEN_REQUEST_LIMIT = 512,
    BODY_TIMEOUT_MS = 10000,
};

/* It belongs to NNG's handler, which outlasts the listener until the last request has ended. */
struct http_server {
    struct http_settings settings;
    nng_http_server *listener;
    atomic_size_t open_requests;

    pthread_rwlock_t lock;   /* read-locked while the receiver runs */
    http_receiver *receiver; /* NULL once the server is closed */
    void *context;
};

struct exchange {
    struct http_request request; /* first, so that each leads to the other */
    struct http_server *server;
    struct arena arena;
    nng_aio *call; /* NNG's, which the answer finishes */
    nng_http_req *head;
    nng_aio *transfer; /* for the body, if there is one */
    bool is_inviting;  /* the transfer is that of "100 Continue" */
    bool is_read;      /* to its end */
};

const char *http_header(const struct http_request *request, const char *name)
{
    return nng_http_req_get_header(((const struct exchange *)request)->head, name);
}

/* Answers */

static int fill_response(nng_http_res *out, const struct http_response *response, bool closes)
{
    int failure = nng_http_res_set_status(out, response->status);

    if (failure == 0 && response->status != NNG_HTTP_STATUS_NO_CONTENT)
        failure = response->body.len > 0
                      ? nng_http_res_copy_data(out, response->body.data, response->body.len)
                      : nng_http_res_set_header(out, "Content-Length", "0");
    if (failure == 0 && response->content_type != NULL)
        failure = nng_http_res_set_header(out, "Content-Type", response->content_type);
    if (failure == 0 && response->allow != NULL)
        failure = nng_http_res_set_header(out, "Allow", response->allow);
    if (failure == 0 && closes)
        failure = nng_http_res_set_header(out, "Connection", "close");
    return failure;
}

void http_answer(struct http_request *request, const struct http_response *response)
{
    struct exchange *exchange = (struct exchange *)request;
    nng_aio *call = exchange->call;
    nng_http_res *out = NULL;
    int failure = nng_http_res_alloc(&out);

    if (failure == 0)
        failure = fill_response(out, response, !exchange->is_read);
    if (failure == 0)
        nng_aio_set_output(call, 0, out);
    else if (out != NULL)
        nng_http_res_free(out);

    exchange->server->open_requests--;
    nng_aio_reap(exchange->transfer); /* this may be its own callback */
    arena_free(&exchange->arena);
    free(exchange);
    nng_aio_finish(call, failure); /* after a failure NNG hangs up */
}

static const struct {
    const char *code;
    uint16_t status;
} failures[] = {
    [BERTH_CANCELLED] = {"canceled", 499},
    [BERTH_INVALID_ARGUMENT] = {"invalid_argument", 400},
    [BERTH_DEADLINE_EXCEEDED] = {"deadline_exceeded", 504},
    [BERTH_NOT_FOUND] = {"not_found", 404},
    [BERTH_ALREADY_EXISTS] = {"already_exists", 409},
    [BERTH_RESOURCE_EXHAUSTED] = {"resource_exhausted", 429},
    [BERTH_FAILED_PRECONDITION] = {"failed_precondition", 400},
    [BERTH_ABORTED] = {"aborted", 409},
    [BERTH_OUT_OF_RANGE] = {"out_of_range", 400},
    [BERTH_UNIMPLEMENTED] = {"unimplemented", 501},
    [BERTH_INTERNAL] = {"internal", 500},
    [BERTH_UNAVAILABLE] = {"unavailable", 503},
    [BERTH_DATA_LOSS] = {"data_loss", 500},
};

static void print_failure(struct printer *printer, const void *context)
{
    const struct berth_error *err = context;

    printer_open(printer, "{}");
    printer_member(printer, "code", failures[err->status].code);
    printer_member(printer, "message", err->message);
    printer_close(printer, "{}");
}

struct http_response http_failure(struct arena *arena, const struct berth_error *err)
{
    BERTH_ASSERT((size_t)err->status < COUNT_OF(failures) && failures[err->status].code != NULL);

    struct http_response response = {failures[err->status].status};
    if (printer_capture(arena, print_failure, err, &response.body, NULL) == BERTH_OK)
        response.content_type = "application/json";
    return response;
}

void http_fail(struct http_request *request, const struct berth_error *err)
{
    const struct http_response response = http_failure(request->arena, err);

    http_answer(request, &response);
}

static void refuse(struct exchange *exchange, uint16_t http_status, int status, const char *message)
{
    struct berth_error err;

    error_format(&err, status, "%s", message);

    struct http_response response = http_failure(&exchange->arena, &err);
    response.status = http_status;
    http_answer(&exchange->request, &response);
}

/* Where a request is from */

static bool is_own_host(const struct http_server *server, const char *header)
{
    const size_t length = header[0] == '[' ? strcspn(header, "]") + 1 : strcspn(header, ":");
    struct in6_addr address;
    struct endpoint named;
    char host[sizeof named.host];

    snprintf(host, sizeof host, "%.*s", (int)length, header);
    if (endpoint_set_host(&named, host, NULL) != BERTH_OK)
        return false;
    return inet_pton(AF_INET, named.host, &address) == 1 ||
           inet_pton(AF_INET6, named.host, &address) == 1 ||
           strcasecmp(named.host, "localhost") == 0 ||
           strcasecmp(named.host, server->settings.address.host) == 0;
}

/* Browsers alone send Origin. */
static const char *find_foreign_header(const struct exchange *exchange)
{
    const char *host = http_header(&exchange->request, "Host");
    const char *origin = http_header(&exchange->request, "Origin");
    const char *site = origin != NULL ? strstr(origin, "://") : NULL;

    if (host != NULL && !exchange->server->settings.takes_any_host &&
        !is_own_host(exchange->server, host))
        return "Host names another server; without --insecure it is localhost or an IP address";
    if (origin != NULL && (site == NULL || host == NULL || strcasecmp(site + 3, host) != 0))
        return "Origin names another site";
    return NULL;
}

/* The body */

static void hand_on(struct exchange *exchange)
{
    struct http_server *server = exchange->server;

    exchange->is_read = true;
    pthread_rwlock_rdlock(&server->lock);
    const bool is_open = server->receiver != NULL;
    if (is_open)
        server->receiver(server->context, &exchange->request);
    pthread_rwlock_unlock(&server->lock);

    if (!is_open)
        refuse(exchange, NNG_HTTP_STATUS_SERVICE_UNAVAILABLE, BERTH_UNAVAILABLE,
               "the broker is stopping");
}

static void start_transfer(struct exchange *exchange)
{
    static char invitation[] = "HTTP/1.1 100 Continue\r\n\r\n";
    nng_http_conn *connection = nng_aio_get_input(exchange->call, 2);
    nng_iov part = {exchange->request.body.data, exchange->request.body.len};

    if (exchange->is_inviting)
        part = (nng_iov){invitation, sizeof invitation - 1};
    NNG_MUST(nng_aio_set_iov(exchange->transfer, 1, &part));
    nng_aio_set_timeout(exchange->transfer, BODY_TIMEOUT_MS);
    if (exchange->is_inviting)
        nng_http_conn_write_all(connection, exchange->transfer);
    else
        nng_http_conn_read_all(connection, exchange->transfer);
}

static void on_transferred(void *argument)
{
    struct exchange *exchange = argument;

    if (nng_aio_result(exchange->transfer) != 0) { /* NNG may have hung up already */
        refuse(exchange, NNG_HTTP_STATUS_REQUEST_TIMEOUT, BERTH_DEADLINE_EXCEEDED,
               "the body did not arrive");
    } else if (exchange->is_inviting) {
        exchange->is_inviting = false;
        start_transfer(exchange);
    } else {
        hand_on(exchange);
    }
}

static void read_body(struct exchange *exchange, size_t size)
{
    const char *expectation = http_header(&exchange->request, "Expect");

    exchange->request.body = (ProtobufCBinaryData){size, arena_try_alloc(&exchange->arena, size)};
    if (exchange->request.body.data == NULL ||
        nng_aio_alloc(&exchange->transfer, on_transferred, exchange) != 0) {
        refuse(exchange, NNG_HTTP_STATUS_SERVICE_UNAVAILABLE, BERTH_UNAVAILABLE, "out of memory");
        return;
    }
    exchange->is_inviting = expectation != NULL && strcasecmp(expectation, "100-continue") == 0;
    start_transfer(exchange);
}

static void take_request(struct exchange *exchange, size_t open_requests)
{
    const char *stated = http_header(&exchange->request, "Content-Length");
    const char *length = stated != NULL ? stated : "0";
    const unsigned long long size = strtoull(length, NULL, 10);
    const char *foreign = find_foreign_header(exchange);

    if (foreign != NULL)
        refuse(exchange, NNG_HTTP_STATUS_FORBIDDEN, BERTH_FAILED_PRECONDITION, foreign);
    else if (http_header(&exchange->request, "Transfer-Encoding") != NULL)
        refuse(exchange, NNG_HTTP_STATUS_LENGTH_REQUIRED, BERTH_UNIMPLEMENTED,
               "send the body with a Content-Length, and no Transfer-Encoding");
    else if (length[0] == '\0' || length[strspn(length, "0123456789")] != '\0')
        refuse(exchange, NNG_HTTP_STATUS_BAD_REQUEST, BERTH_INVALID_ARGUMENT,
               "Content-Length is not one whole number");
    else if (size > HTTP_BODY_LIMIT)
        refuse(exchange, NNG_HTTP_STATUS_PAYLOAD_TOO_LARGE, BERTH_RESOURCE_EXHAUSTED,
               "the body is over the limit of 1 MiB");
    else if (open_requests > OPEN_REQUEST_LIMIT)
        refuse(exchange, NNG_HTTP_STATUS_SERVICE_UNAVAILABLE, BERTH_UNAVAILABLE,
               "the broker has too many requests waiting");
    else if (size > 0)
        read_body(exchange, size);
    else
        hand_on(exchange);
}

static void on_request(nng_aio *call)
{
    struct http_server *server = nng_http_handler_get_data(nng_aio_get_input(call, 1));
    nng_http_req *head = nng_aio_get_input(call, 0);
    struct exchange *exchange = malloc(sizeof *exchange);

    if (exchange == NULL) {
        nng_aio_finish(call, NNG_ENOMEM);
        return;
    }
    *exchange = (struct exchange){
        .request = {nng_http_req_get_method(head), nng_http_req_get_uri(head),
                    .arena = &exchange->arena},
        .server = server,
        .arena = {.limit = REQUEST_MEMORY_LIMIT},
        .call = call,
        .head = head,
    };
    take_request(exchange, ++server->open_requests);
}

/* The listener */

static void free_server(void *argument)
{
    struct http_server *server = argument;

    pthread_rwlock_destroy(&server->lock);
    free(server);
}

/* The handler takes the server, even if this fails. Returns NNG's code. */
static int add_handler(nng_http_server *listener, struct http_server *server)
{
    nng_http_handler *handler;
    int failure = nng_http_handler_alloc(&handler, "/", on_request);

    if (failure != 0) {
        free_server(server);
        return failure;
    }
    NNG_MUST(nng_http_handler_set_tree(handler));
    NNG_MUST(nng_http_handler_set_method(handler, NULL));
    NNG_MUST(nng_http_handler_collect_body(handler, false, 0));
    NNG_MUST(nng_http_handler_set_data(handler, server, free_server));
    failure = nng_http_server_add_handler(listener, handler);
    if (failure != 0)
        nng_http_handler_free(handler);
    return failure;
}

static int hold_listener(const struct endpoint *address, nng_http_server **out)
{
    nng_url *url;
    int failure = nng_url_parse(&url, endpoint_format(address).text);

    if (failure == 0) {
        failure = nng_http_server_hold(out, url);
        nng_url_free(url);
    }
    return failure;
}

/* The server is freed if this fails. Returns NNG's code. */
static int start(struct http_server *server, uint16_t *port)
{
    nng_http_server *listener;
    nng_sockaddr bound;
    int failure = hold_listener(&server->settings.address, &listener);

    if (failure != 0) {
        free_server(server);
        return failure;
    }
    server->listener = listener;
    failure = add_handler(listener, server);
    if (failure == 0)
        failure = nng_http_server_start(listener);
    if (failure == 0)
        failure = nng_http_server_get_addr(listener, &bound);
    if (failure == 0)
        *port = ntohs(bound.s_family == NNG_AF_INET6 ? bound.s_in6.sa_port : bound.s_in.sa_port);
    else
        nng_http_server_release(listener);
    return failure;
}

int http_server_create(struct http_server **out, struct http_settings *settings,
                       http_receiver *receiver, void *context, struct berth_error *err)
{
    struct http_server *server = calloc(1, sizeof *server);
    if (server == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for an HTTP server");

    server->settings = *settings;
    server->receiver = receiver;
    server->context = context;
    pthread_rwlock_init(&server->lock, NULL);

    const int failure = start(server, &settings->address.port);
    if (failure != 0)
        return error_set(err, BERTH_UNAVAILABLE, "cannot listen on %s: %s",
                         endpoint_format(&settings->address).text, nng_strerror(failure));
    *out = server;
    return BERTH_OK;
}

/* It does not wait for NNG to free the handler, which NNG never does if a request arrives on a
 * connection just as that is closed. */
void http_server_destroy(struct http_server *server)
{
    if (server == NULL)
        return;
    pthread_rwlock_wrlock(&server->lock);
    server->receiver = NULL;
    pthread_rwlock_unlock(&server->lock);
    nng_http_server_release(server->listener);
}
