#include "service/methods.h"

#include <string.h>

enum {
    IDEMPOTENCY_KEY_LIMIT = 256
};

/* The one table of who may call what. A method that is not here is refused. */
static const struct handler {
    const ProtobufCMessageDescriptor *request;
    enum access_role role;
    method_handler *handle;
} handlers[] = {
    {PB_DESCRIPTOR(allocate_request), ACCESS_ADMIN, method_allocate},
    {PB_DESCRIPTOR(apply_quota_request), ACCESS_ADMIN, method_apply_quota},
    {PB_DESCRIPTOR(describe_pool_request), ACCESS_READ, method_describe_pool},
    {PB_DESCRIPTOR(explain_request), ACCESS_READ, method_explain},
    {PB_DESCRIPTOR(forget_pool_request), ACCESS_ADMIN, method_forget_pool},
    {PB_DESCRIPTOR(get_input_request), ACCESS_READ, method_get_input},
    {PB_DESCRIPTOR(get_quota_request), ACCESS_READ, method_get_quota},
    {PB_DESCRIPTOR(get_status_request), ACCESS_READ, method_get_status},
    {PB_DESCRIPTOR(import_journal_request), ACCESS_ADMIN, method_import_journal},
    {PB_DESCRIPTOR(keep_cursor_request), ACCESS_PUBLISH, method_keep_cursor},
    {PB_DESCRIPTOR(keep_part_request), ACCESS_PUBLISH, method_keep_part},
    {PB_DESCRIPTOR(publish_snapshot_request), ACCESS_PUBLISH, method_publish_snapshot},
    {PB_DESCRIPTOR(read_decisions_request), ACCESS_READ, method_read_decisions},
    {PB_DESCRIPTOR(release_request), ACCESS_ADMIN, method_release},
    {PB_DESCRIPTOR(repair_quota_request), ACCESS_ADMIN, method_repair_quota},
    {PB_DESCRIPTOR(report_outcome_request), ACCESS_PUBLISH, method_report_outcome},
    {PB_DESCRIPTOR(schedule_request), ACCESS_READ, method_schedule},
};

const ProtobufCMethodDescriptor *service_find_method(const char *name)
{
    return protobuf_c_service_descriptor_get_method_by_name(PB_DESCRIPTOR(scheduler), name);
}

static int find_handler(const char *name, const struct handler **out, struct berth_error *err)
{
    const ProtobufCMethodDescriptor *method = service_find_method(name);

    for (size_t i = 0; method != NULL && i < COUNT_OF(handlers); i++) {
        if (handlers[i].request == method->input) {
            *out = &handlers[i];
            return BERTH_OK;
        }
    }
    return error_set(err, BERTH_UNIMPLEMENTED, "there is no method \"%.100s\"", name);
}

int service_admit(struct access *access, const char *token, const char *method,
                  struct berth_error *err)
{
    const struct handler *handler;

    TRY(find_handler(method, &handler, err));
    return access_check(access, token, handler->role, err);
}

/* Puts the holder's name before the key: so nobody can fetch the answer to another's call, or take
 * its key first. */
static int claim_key(struct service_call *call, struct berth_error *err)
{
    const char *key = call->idempotency_key;

    if (strlen(key) > IDEMPOTENCY_KEY_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "an idempotency key has at most %d bytes",
                         IDEMPOTENCY_KEY_LIMIT);
    if (key[0] != '\0')
        call->idempotency_key = arena_printf(call->arena, "%s:%s", call->holder, key);
    return BERTH_OK;
}

int service_invoke(struct service_call *call, const ProtobufCMethodDescriptor *method,
                   const ProtobufCMessage *request, ProtobufCMessage **response,
                   struct berth_error *err)
{
    const struct handler *handler;
    struct access_holder holder;

    TRY(find_handler(method->name, &handler, err));
    TRY(access_identify(call->access, call->token, handler->role, &holder, err));
    call->holder = arena_strdup(call->arena, holder.name);
    TRY(claim_key(call, err));
    *response = pb_new(call->arena, method->output);
    return handler->handle(call, request, *response, err);
}
