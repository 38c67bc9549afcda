/* The unary calls of the Connect protocol: POST /berth.v1.Scheduler/METHOD, with the request as the
 * body, encoded or as JSON. */
#include <stdlib.h>

#include "base/text.h"
#include "bus/sizes.h"
#include "service/call_metrics.h"
#include "service/gateway.h"
#include "service/waiting_call.h"

#define CONNECT_PATH "/berth.v1.Scheduler/"
#define JSON_TYPE "application/json"
#define PROTO_TYPE "application/proto"

enum {
    TIMEOUT_DIGIT_LIMIT = 10
};

static const char *method_name(const struct passage *passage)
{
    const char *name = passage->request->target + strlen(CONNECT_PATH);

    return arena_strndup(passage->arena, name, strcspn(name, "?"));
}

static int read_timeout(const struct http_request *request, uint32_t *out, struct berth_error *err)
{
    const char *text = http_header(request, "Connect-Timeout-Ms");

    *out = 0;
    if (text == NULL)
        return BERTH_OK;

    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > TIMEOUT_DIGIT_LIMIT || text[digits] != '\0')
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "Connect-Timeout-Ms is not a whole number of at most %d digits",
                         TIMEOUT_DIGIT_LIMIT);

    const unsigned long long timeout_ms = strtoull(text, NULL, 10);
    if (timeout_ms == 0)
        return error_set(err, BERTH_DEADLINE_EXCEEDED, "the call timed out before it was sent");
    *out = timeout_ms < UINT32_MAX ? (uint32_t)timeout_ms : UINT32_MAX;
    return BERTH_OK;
}

static int check_content_type(const struct http_request *request, struct http_response *refusal,
                              struct berth_error *err)
{
    const char *type = http_header(request, "Content-Type");

    if (http_value_is(type, JSON_TYPE) || http_value_is(type, PROTO_TYPE))
        return BERTH_OK;

    const bool is_grpc = type != NULL && text_starts_with(type, "application/grpc");
    http_add_header(refusal, "Accept-Post", JSON_TYPE ", " PROTO_TYPE);
    return http_refuse(refusal, 415, err, BERTH_UNIMPLEMENTED,
                       "%sContent-Type must be " JSON_TYPE " or " PROTO_TYPE,
                       is_grpc ? "this is the Connect protocol, and not gRPC: " : "");
}

static int check_head(const struct passage *passage, struct http_response *refusal,
                      struct berth_error *err)
{
    const char *version = http_header(passage->request, "Connect-Protocol-Version");
    const int status =
        service_admit(passage->gateway->access, passage->token, method_name(passage), err);

    if (status == BERTH_UNIMPLEMENTED)
        refusal->status = 404;
    TRY(status);
    if (version != NULL && !text_equal(version, "1"))
        return error_set(err, BERTH_INVALID_ARGUMENT, "Connect-Protocol-Version must be 1");
    TRY(check_content_type(passage->request, refusal, err));
    return read_timeout(passage->request, &(uint32_t){0}, err);
}

/* The dispatcher counts the calls that get as far as that. */
static int admit(const struct passage *passage, struct http_response *refusal,
                 struct berth_error *err)
{
    const int status = check_head(passage, refusal, err);

    if (status != BERTH_OK)
        call_metrics_count(passage->gateway->exporter->metrics, method_name(passage), status);
    return status;
}

static int serve(const struct passage *passage, struct http_response *out, struct berth_error *err)
{
    const struct http_request *request = passage->request;
    const bool is_json = http_value_is(http_header(request, "Content-Type"), JSON_TYPE);
    pb_call *call = passage_envelope(passage, method_name(passage));

    call->request = request->body;
    TRY(read_timeout(request, &call->timeout_ms, err));
    *out = (struct http_response){200, is_json ? JSON_TYPE : PROTO_TYPE};
    return call_and_wait(passage->gateway->dispatcher, call,
                         (struct call_manner){.is_json = is_json}, passage->arena, &out->body, err);
}

const struct route route_connect = {"POST", CONNECT_PATH, admit, serve, CALL_LIMIT};
