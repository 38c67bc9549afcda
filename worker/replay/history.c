#include "replay/history.h"

#include <inttypes.h>

#include "ledger/inputs.h"
#include "ledger/journal.h"

static const struct rpc_options call_options = {.timeout_ms = 60000};

int history_read_page(const struct history *history, struct arena *arena,
                      const pb_read_decisions_request *request, pb_read_decisions_response **page,
                      struct berth_error *err)
{
    if (history->broker != NULL)
        return rpc_call(history->broker, arena, &request->base, call_options, page, err);
    *page = PB_NEW(arena, read_decisions_response);
    return ledger_read_journal(history->ledger, arena, request, *page, err);
}

int history_peek(const struct history *history, struct arena *arena, pb_cursor *cursor,
                 pb_read_decisions_response **page, struct berth_error *err)
{
    pb_read_decisions_request *request = PB_NEW(arena, read_decisions_request);

    request->cursor = cursor;
    request->limit = 1;
    return history_read_page(history, arena, request, page, err);
}

int history_fail_on_change(struct berth_error *err)
{
    return error_set(err, BERTH_UNAVAILABLE,
                     "Redis has restarted or failed over while it was read: try again");
}

static int get_input(struct history *history, struct arena *arena, const pb_entry *entry,
                     const char *digest, ProtobufCBinaryData *content, struct berth_error *err)
{
    if (!digest_is_valid(digest))
        return error_set(err, BERTH_DATA_LOSS, "it is named by no digest");
    if (history->file != NULL) {
        TRY(last_inputs_get(&history->file_inputs, entry, digest, content, err));
        content->data = arena_copy(arena, content->data, content->len);
        return BERTH_OK;
    }
    if (history->ledger != NULL)
        return ledger_get_input(history->ledger, arena, digest, content, err);

    pb_get_input_request *request = PB_NEW(arena, get_input_request);
    pb_get_input_response *response;
    request->digest = pb_string(digest);
    TRY(rpc_call(history->broker, arena, &request->base, call_options, &response, err));
    *content = response->content;
    return BERTH_OK;
}

int history_get_input(struct history *history, struct arena *arena, const pb_entry *entry,
                      const char *digest, ProtobufCBinaryData *content, struct berth_error *err)
{
    const int status = get_input(history, arena, entry, digest, content, err);
    if (status != BERTH_NOT_FOUND && status != BERTH_DATA_LOSS)
        return status;
    if (history->file != NULL)
        return BERTH_DATA_LOSS;

    pb_read_decisions_response *page;
    TRY(history_peek(history, arena, NULL, &page, err));
    if (page->trimmed_through > history->trimmed_through &&
        page->trimmed_through >= entry->sequence)
        return error_set(err, BERTH_OUT_OF_RANGE, "entry %" PRIu64 " has just been trimmed",
                         entry->sequence);

    /* The entry may have come from a server that has since been replaced. */
    TRY(history_peek(history, arena, pb_cursor_in(arena, history->incarnation.text, history->end),
                     &page, err));
    return page->incarnation_change != NULL ? history_fail_on_change(err) : BERTH_DATA_LOSS;
}

static int load_input(struct history *history, struct arena *arena, const pb_entry *entry,
                      const char *digest, const ProtobufCMessageDescriptor *type, void *out,
                      struct berth_error *err)
{
    ProtobufCBinaryData content;
    int status = history_get_input(history, arena, entry, digest, &content, err);

    if (status == BERTH_OK)
        status = pb_unpack(arena, type, content.data, content.len, out, err);
    if (status != BERTH_DATA_LOSS && status != BERTH_INVALID_ARGUMENT)
        return status;
    return error_set(err, BERTH_DATA_LOSS, "its %s: %s", type->short_name, err->message);
}

int history_load_inputs(struct history *history, struct arena *arena, const pb_entry *entry,
                        struct engine_input *out, struct berth_error *err)
{
    *out = (struct engine_input){.view = entry->view, .now_ms = entry->now_ms};
    TRY(load_input(history, arena, entry, entry->snapshot_digest, PB_DESCRIPTOR(snapshot),
                   &out->snapshot, err));
    return load_input(history, arena, entry, entry->policy_digest, PB_DESCRIPTOR(policy),
                      &out->policy, err);
}
