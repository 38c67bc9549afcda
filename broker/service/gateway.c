#include "service/gateway.h"

#include "base/text.h"
#include "service/waiting_call.h"

static bool has_path(const struct route *route, const char *target)
{
    const size_t length = strlen(route->path);
    const bool is_folder = length > 1 && route->path[length - 1] == '/';

    return text_starts_with(target, route->path) &&
           (is_folder || target[length] == '\0' || target[length] == '?');
}

static const struct route *find_route(const struct gateway *gateway, const char *target)
{
    const struct route *const *route = gateway->routes;

    while (*route != NULL && !has_path(*route, target))
        route++;
    return *route;
}

static struct passage passage_of(const struct gateway *gateway, const struct http_request *request)
{
    const char *credentials = http_header(request, "Authorization");
    const char *token = http_value_is(credentials, "Bearer") ? credentials + strlen("Bearer") : "";

    return (struct passage){gateway, request, request->arena, token + strspn(token, " ")};
}

static int admit(void *gateway, const struct http_request *request, size_t *body_limit,
                 struct http_response *refusal, struct berth_error *err)
{
    const char *method = text_equal(request->method, "HEAD") ? "GET" : request->method;
    const struct route *route = find_route(gateway, request->target);
    const struct passage passage = passage_of(gateway, request);

    if (route == NULL)
        return error_set(err, BERTH_NOT_FOUND, "there is no such path");
    if (!text_equal(method, route->method)) {
        http_add_header(refusal, "Allow", route->method);
        return http_refuse(refusal, 405, err, BERTH_UNIMPLEMENTED, "%s takes %s", route->path,
                           route->method);
    }
    *body_limit = route->body_limit;

    const int status = route->admit != NULL ? route->admit(&passage, refusal, err) : BERTH_OK;
    if (status == BERTH_UNAUTHENTICATED && passage.token[0] == '\0')
        return error_set(err, status, "this needs a token, as Authorization: Bearer TOKEN");
    return status;
}

static int answer(void *gateway, const struct http_request *request, struct http_response *out,
                  struct berth_error *err)
{
    const struct passage passage = passage_of(gateway, request);

    return find_route(gateway, request->target)->serve(&passage, out, err);
}

int gateway_open(struct gateway *gateway, struct berth_error *err)
{
    if (gateway->http.address.host[0] == '\0')
        return BERTH_OK;
    gateway->is_on_loopback = endpoint_is_loopback(&gateway->http.address);
    return http_server_create(&gateway->server, &gateway->http,
                              (struct http_handler){admit, answer, gateway}, err);
}

void gateway_close(struct gateway *gateway)
{
    http_server_destroy(gateway->server);
    gateway->server = NULL;
}

int gateway_admit_monitor(const struct passage *passage, struct http_response *out,
                          struct berth_error *err)
{
    (void)out;
    if (passage->gateway->is_on_loopback)
        return BERTH_OK;
    return access_check(passage->gateway->access, passage->token, ACCESS_READ, err);
}

pb_call *passage_envelope(const struct passage *passage, const char *method)
{
    const char *key = http_header(passage->request, "Idempotency-Key");
    pb_call *call = PB_NEW(passage->arena, call);

    call->method = pb_string(method);
    call->token = pb_string(passage->token);
    call->idempotency_key = pb_string(key != NULL ? key : "");
    return call;
}

int passage_call(const struct passage *passage, const ProtobufCMessage *request,
                 uint32_t timeout_ms, void *response, struct berth_error *err)
{
    const ProtobufCMethodDescriptor *method = pb_method_taking(request);
    pb_call *call = passage_envelope(passage, method->name);
    ProtobufCBinaryData bytes;

    call->request = pb_pack(passage->arena, request);
    call->timeout_ms = timeout_ms;
    TRY(call_and_wait(passage->gateway->dispatcher, call, (struct call_manner){.is_trusted = true},
                      passage->arena, &bytes, err));
    return pb_unpack(passage->arena, method->output, bytes.data, bytes.len, response, err);
}
