/* The methods that keep in Redis what a bridge must not lose: KeepCursor and KeepPart. They
 * know no pool, so each token has names of its own. */
#include "base/text.h"
#include "bus/sizes.h"
#include "ledger/blob.h"
#include "ledger/cursors.h"
#include "ledger/uploads.h"
#include "service/methods.h"

enum {
    NAME_LIMIT = 253,
    PART_COUNT_LIMIT = 10000,
};

static const char *own_name(const struct service_call *call, const char *name)
{
    return arena_printf(call->arena, "%s:%s", call->holder, name);
}

int method_keep_cursor(struct service_call *call, const void *request_message,
                       void *response_message, struct berth_error *err)
{
    const pb_keep_cursor_request *request = request_message;
    pb_keep_cursor_response *response = response_message;

    if (request->name[0] == '\0' || strlen(request->name) > NAME_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "a cursor's name has 1 to %d bytes",
                         NAME_LIMIT);

    const char *name = own_name(call, request->name);
    if (request->cursor == NULL)
        return ledger_read_cursor(call->ledger, call->arena, name, &response->cursor, err);
    if (strlen(request->cursor->incarnation) >= sizeof(struct token))
        return error_set(err, BERTH_INVALID_ARGUMENT, "the cursor's incarnation is too long");

    response->cursor = request->cursor;
    return ledger_write_cursor(call->ledger, call->arena, name, request->cursor, err);
}

int method_keep_part(struct service_call *call, const void *request_message, void *response_message,
                     struct berth_error *err)
{
    const pb_keep_part_request *part = request_message;

    if (part->id[0] == '\0')
        return error_set(err, BERTH_INVALID_ARGUMENT, "the part has no id");
    if (!part->finished &&
        (part->number < 1 || part->number > part->count || part->count > PART_COUNT_LIMIT))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "parts are numbered from 1 to their count, which is at most %d; this is "
                         "%u of %u",
                         PART_COUNT_LIMIT, part->number, part->count);

    const char *id = own_name(call, part->id);
    const struct digest name = digest_of((ProtobufCBinaryData){strlen(id), (uint8_t *)id});
    return ledger_keep_part(call->ledger, call->arena, name.text, part, CALL_LIMIT,
                            response_message, err);
}
