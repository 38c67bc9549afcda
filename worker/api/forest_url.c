/* A client of MCAD's REST protocol, which sends what MCAD's own does. Where that one takes a broken
 * server for a refusal, or for one with no trees, this one fails. */
#include <ctype.h>
#include <nng/nng.h>

#include "api/forest.h"
#include "base/text.h"
#include "document/value.h"
#include "forest/rest.h"

#include <nng/supplemental/http/http.h> /* after nng.h, which it needs */

enum {
    TREES_TIMEOUT_MS = 2000, /* MCAD's */
    CALL_TIMEOUT_MS = 70000, /* longer than a broker works on a call */
};

struct server {
    nng_url *url;
    nng_http_client *client;
};

struct exchange {
    const char *method;
    const char *path; /* after the URL's own */
    int timeout_ms;
    ProtobufCBinaryData sent;
    uint16_t status;
    ProtobufCBinaryData received;
};

static void close_server(void *state)
{
    struct server *server = state;

    if (server->client != NULL)
        nng_http_client_free(server->client);
    if (server->url != NULL)
        nng_url_free(server->url);
    free(server);
}

int forest_url_open(const char *url, void **state, struct berth_error *err)
{
    struct server *server = calloc(1, sizeof *server);

    if (server == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
    if (!text_starts_with(url, "http://") || nng_url_parse(&server->url, url) != 0 ||
        nng_http_client_alloc(&server->client, server->url) != 0) {
        close_server(server);
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "\"%.200s\" is not a URL such as http://127.0.0.1:7480", url);
    }
    *state = server;
    return BERTH_OK;
}

/* These two return NNG's code. */

static int fill_request(nng_http_req *request, const char *target, const struct exchange *exchange)
{
    int failure = nng_http_req_set_method(request, exchange->method);

    if (failure == 0)
        failure = nng_http_req_set_uri(request, target);
    if (failure != 0 || exchange->sent.len == 0)
        return failure;
    failure = nng_http_req_set_header(request, "Content-Type", "application/json; charset=utf-8");
    return failure != 0 ? failure
                        : nng_http_req_set_data(request, exchange->sent.data, exchange->sent.len);
}

static int keep_response(struct arena *arena, nng_http_res *response, struct exchange *exchange)
{
    void *body;
    size_t size;

    nng_http_res_get_data(response, &body, &size);
    exchange->status = nng_http_res_get_status(response);
    exchange->received = (ProtobufCBinaryData){size, arena_try_alloc(arena, size + 1)};
    if (exchange->received.data == NULL)
        return NNG_ENOMEM;
    if (size > 0)
        memcpy(exchange->received.data, body, size);
    return 0;
}

/* NULL unless the answer is JSON. */
static const struct value *json_of(struct arena *arena, const struct exchange *exchange)
{
    const struct value *root = NULL;
    struct berth_error ignored;

    value_parse_json(arena, "the answer", (const char *)exchange->received.data,
                     exchange->received.len, &root, &ignored);
    return root;
}

static int transact(const struct server *server, struct arena *arena, struct exchange *exchange,
                    struct berth_error *err)
{
    const char *base = server->url->u_path;
    const int base_length = (int)strlen(base) - (base[0] != '\0' && strchr(base, '\0')[-1] == '/');
    const char *target = arena_printf(arena, "%.*s%s", base_length, base, exchange->path);
    nng_http_req *request = NULL;
    nng_http_res *response = NULL;
    nng_aio *aio = NULL;
    int failure = NNG_ENOMEM;

    if (nng_http_req_alloc(&request, server->url) == 0 && nng_http_res_alloc(&response) == 0 &&
        nng_aio_alloc(&aio, NULL, NULL) == 0)
        failure = fill_request(request, target, exchange);
    if (failure == 0) {
        nng_aio_set_timeout(aio, exchange->timeout_ms);
        nng_http_client_transact(server->client, request, response, aio);
        nng_aio_wait(aio);
        failure = nng_aio_result(aio);
    }
    if (failure == 0)
        failure = keep_response(arena, response, exchange);
    nng_aio_free(aio);
    if (response != NULL)
        nng_http_res_free(response);
    if (request != NULL)
        nng_http_req_free(request);

    if (failure != 0)
        return error_set(err, BERTH_UNAVAILABLE, "no answer from %s: %s", server->url->u_host,
                         nng_strerror(failure));
    if (exchange->status >= NNG_HTTP_STATUS_INTERNAL_SERVER_ERROR)
        return error_set(err, BERTH_UNAVAILABLE, "%s answers %u: %s", server->url->u_host,
                         exchange->status, value_text(json_of(arena, exchange), "message"));
    return BERTH_OK;
}

static void add_names(struct arena *arena, const struct value *nodes, struct string_list *names)
{
    for (uint32_t i = 0; nodes != NULL && i < nodes->count; i++) {
        add_names(arena, value_get(&nodes->items[i], "children"), names);
        VECTOR_PUSH(arena, names, value_text(&nodes->items[i], "name"));
    }
}

static int list_nodes(void *state, struct arena *arena, struct string_list *out,
                      struct berth_error *err)
{
    const struct server *server = state;
    struct exchange exchange = {"GET", REST_TREES_PATH, TREES_TIMEOUT_MS};

    TRY(transact(server, arena, &exchange, err));

    const struct value *roots = json_of(arena, &exchange);
    if (roots == NULL || roots->kind != VALUE_LIST)
        return error_set(err, BERTH_UNAVAILABLE, "%s answers %u, and no list of trees",
                         server->url->u_host, exchange.status);
    add_names(arena, roots, out);
    return BERTH_OK;
}

/* The labels whose values name a node of any tree. */
static int pick_groups(void *state, struct arena *arena, pb_allocate_request *request,
                       struct berth_error *err)
{
    struct string_list nodes = {0};
    pb_label **groups = ARENA_ARRAY(arena, pb_label *, request->n_labels + 1);
    size_t count = 0;

    TRY(list_nodes(state, arena, &nodes, err));
    for (size_t i = 0; i < request->n_labels; i++) {
        size_t at = 0;

        while (at < nodes.count && !text_equal(nodes.items[at], request->labels[i]->value))
            at++;
        if (at < nodes.count)
            groups[count++] = request->labels[i];
    }
    if (count == 0) {
        groups[count++] = PB_NEW(arena, label);
        groups[0]->key = pb_string("DEFAULTCONTEXT");
        groups[0]->value = pb_string("DEFAULT");
    }
    request->labels = groups;
    request->n_labels = count;
    return BERTH_OK;
}

static void print_request(struct printer *printer, const void *request)
{
    printer_open(printer, "{}");
    rest_print_request(printer, request);
    printer_close(printer, "{}");
}

static int allocate(void *state, struct arena *arena, pb_allocate_request request,
                    pb_allocate_response *response, struct berth_error *err)
{
    struct exchange exchange = {"POST", REST_ALLOCATE_PATH, CALL_TIMEOUT_MS};

    TRY(pick_groups(state, arena, &request, err));
    TRY(printer_capture(arena, print_request, &request, &exchange.sent, err));
    TRY(transact(state, arena, &exchange, err));

    const struct value *answer = json_of(arena, &exchange);
    const struct value *victims = value_get(answer, "preemptedIds");
    response->fits = exchange.status == NNG_HTTP_STATUS_OK;
    if (!response->fits) {
        response->message = pb_string(value_text(answer, "message"));
    } else if (victims != NULL) {
        response->victims = ARENA_ARRAY(arena, char *, victims->count);
        for (uint32_t i = 0; i < victims->count; i++) {
            if (victims->items[i].kind == VALUE_SCALAR)
                response->victims[response->n_victims++] = pb_string(victims->items[i].text);
        }
    }
    return BERTH_OK;
}

static int release(void *state, struct arena *arena, const char *id, pb_release_response *response,
                   struct berth_error *err)
{
    struct text path = {.arena = arena};

    text_add(&path, REST_RELEASE_PATH);
    for (const unsigned char *at = (const unsigned char *)id; *at != '\0'; at++) {
        const bool is_plain = isascii(*at) && (isalnum(*at) || strchr("-._", *at) != NULL);

        text_printf(&path, is_plain ? "%c" : "%%%02X", *at);
    }

    struct exchange exchange = {"DELETE", text_string(&path), CALL_TIMEOUT_MS};
    TRY(transact(state, arena, &exchange, err));
    response->released = exchange.status == NNG_HTTP_STATUS_NO_CONTENT;
    return BERTH_OK;
}

static int perform(void **state, struct arena *arena, pb_forest_change *change,
                   struct berth_error *err)
{
    if (change->call_case == FOREST_CALL(RELEASE)) {
        change->release_response = PB_NEW(arena, release_response);
        return release(*state, arena, change->release->id, change->release_response, err);
    }
    change->allocate_response = PB_NEW(arena, allocate_response);
    return allocate(*state, arena, *change->allocate, change->allocate_response, err);
}

const struct forest_backend forest_behind_url = {perform, list_nodes, close_server};
