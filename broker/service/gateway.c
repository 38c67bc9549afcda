#include "service/gateway.h"

#include "base/text.h"
#include "service/dispatcher.h"

static const struct route *const routes[] = {
    &route_health, &route_readiness, &route_mcad_trees, &route_mcad_allocate, &route_mcad_release,
};

/* One request on its way through the service. Once it has a call, it lives in the request's arena.
 */
struct passage {
    struct http_request *request;
    const struct route *route;
    const ProtobufCMessageDescriptor *answer_type;
    const ProtobufCMessage *asked;
    pb_call *call;
    const pb_reply *reply;
    struct http_response response;
};

static bool has_path(const struct route *route, const char *target)
{
    const size_t length = strlen(route->path);

    return text_starts_with(target, route->path) &&
           (route->path[length - 1] == '/' || target[length] == '\0' || target[length] == '?');
}

static int respond(void *context, struct berth_error *err)
{
    struct passage *passage = context;
    struct arena *arena = passage->request->arena;
    const pb_reply *reply = passage->reply;
    ProtobufCMessage *answered = NULL;

    if (reply != NULL && reply->code != BERTH_OK)
        return error_set(err, (int)reply->code, "%s", reply->message);
    if (reply != NULL)
        TRY(pb_unpack(arena, passage->answer_type, reply->response.data, reply->response.len,
                      &answered, err));
    return passage->route->respond(arena, passage->asked, answered, &passage->response, err);
}

static void finish(void *context, const pb_reply *reply)
{
    struct passage *passage = context;
    struct berth_error err;

    passage->reply = reply;
    if (arena_guard(passage->request->arena, respond, passage, &err) == BERTH_OK)
        http_answer(passage->request, &passage->response);
    else
        http_fail(passage->request, &err);
}

/* Replaces *context, a passage, with a copy that lasts. */
static int make_call(void *context, struct berth_error *err)
{
    struct passage **slot = context;
    struct http_request *request = (*slot)->request;
    struct passage *passage = arena_copy(request->arena, *slot, sizeof *passage);
    const char *key = http_header(request, "Idempotency-Key");
    const ProtobufCMethodDescriptor *method = PB_DESCRIPTOR(scheduler)->methods;

    TRY(passage->route->ask(request, &passage->asked, err));
    while (method->input != passage->asked->descriptor)
        method++;
    passage->answer_type = method->output;
    passage->call = PB_NEW(request->arena, call);
    passage->call->method = pb_string(method->name);
    passage->call->request = pb_pack(request->arena, passage->asked);
    passage->call->timeout_ms = passage->route->timeout_ms;
    passage->call->idempotency_key = pb_string(key != NULL ? key : "");
    *slot = passage;
    return BERTH_OK;
}

static void follow(struct dispatcher *dispatcher, const struct route *route,
                   struct http_request *request)
{
    struct passage *passage = &(struct passage){request, route};
    struct berth_error err;

    if (route->ask == NULL)
        finish(passage, NULL);
    else if (arena_guard(request->arena, make_call, &passage, &err) == BERTH_OK)
        dispatcher_submit(dispatcher, passage->call, finish, passage);
    else
        http_fail(request, &err);
}

static void refuse_method(const struct route *route, struct http_request *request)
{
    struct berth_error err;

    error_format(&err, BERTH_UNIMPLEMENTED, "%s takes %s", route->path, route->method);

    struct http_response response = http_failure(request->arena, &err);
    response.status = 405;
    response.allow = route->method;
    http_answer(request, &response);
}

void gateway_receive(void *context, struct http_request *request)
{
    const char *method = text_equal(request->method, "HEAD") ? "GET" : request->method;
    struct berth_error err;

    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (!has_path(routes[i], request->target))
            continue;
        if (text_equal(method, routes[i]->method))
            follow(context, routes[i], request);
        else
            refuse_method(routes[i], request);
        return;
    }
    error_format(&err, BERTH_NOT_FOUND, "there is no such path");
    http_fail(request, &err);
}
