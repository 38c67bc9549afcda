#include "service/methods.h"

#include <string.h>

enum {
    IDEMPOTENCY_KEY_LIMIT = 256
};

static const struct {
    const ProtobufCMessageDescriptor *request;
    method_handler *handle;
} handlers[] = {
    {PB_DESCRIPTOR(allocate_request), method_allocate},
    {PB_DESCRIPTOR(apply_quota_request), method_apply_quota},
    {PB_DESCRIPTOR(explain_request), method_explain},
    {PB_DESCRIPTOR(forget_pool_request), method_forget_pool},
    {PB_DESCRIPTOR(get_input_request), method_get_input},
    {PB_DESCRIPTOR(get_quota_request), method_get_quota},
    {PB_DESCRIPTOR(get_status_request), method_get_status},
    {PB_DESCRIPTOR(publish_snapshot_request), method_publish_snapshot},
    {PB_DESCRIPTOR(read_decisions_request), method_read_decisions},
    {PB_DESCRIPTOR(release_request), method_release},
    {PB_DESCRIPTOR(repair_quota_request), method_repair_quota},
    {PB_DESCRIPTOR(report_outcome_request), method_report_outcome},
    {PB_DESCRIPTOR(schedule_request), method_schedule},
};

const ProtobufCMethodDescriptor *service_find_method(const char *name)
{
    return protobuf_c_service_descriptor_get_method_by_name(PB_DESCRIPTOR(scheduler), name);
}

int service_invoke(struct service_call *call, const ProtobufCMethodDescriptor *method,
                   const ProtobufCMessage *request, ProtobufCMessage **response,
                   struct berth_error *err)
{
    if (strlen(call->idempotency_key) > IDEMPOTENCY_KEY_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "an idempotency key has at most %d bytes",
                         IDEMPOTENCY_KEY_LIMIT);

    size_t at = 0;
    while (handlers[at].request != method->input) {
        at++;
        BERTH_ASSERT(at < COUNT_OF(handlers)); /* every method of the service has a handler */
    }
    *response = pb_new(call->arena, method->output);
    return handlers[at].handle(call, request, *response, err);
}
