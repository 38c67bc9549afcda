#include "ledger/records.h"

#include <stdlib.h>

#include "base/text.h"
#include "ledger/blob.h"
#include "ledger/sealed_entry.h"
#include "wire/entry.h"

/* For the checkpoint: see scripts/lib/checkpoint.lua. */
static const char *kind_of(const pb_entry *entry)
{
    if (entry->pool_forgotten)
        return "forgotten";
    if (entry->quota_change != NULL)
        return "quota";
    if (entry->forest != NULL)
        return entry->forest_before != NULL ? "forest_start" : "forest";
    return "decisions";
}

int script_entry(struct script_call *call, const pb_entry *entry, const pb_ledger_view *view,
                 struct berth_error *err)
{
    struct text digests = {.arena = call->arena};
    ProtobufCBinaryData record = {0};
    ProtobufCBinaryData view_blob = {0};

    if (entry != NULL) {
        const struct entry_inputs inputs = entry_inputs_of(entry);

        for (size_t i = 0; i < inputs.count; i++)
            text_printf(&digests, "%s%s", i > 0 ? " " : "", inputs.digests[i]);
        TRY(blob_pack(call->arena, &entry->base, &record, err));
    }
    if (entry != NULL && view != NULL)
        TRY(blob_pack(call->arena, &view->base, &view_blob, err));

    script_text(call, entry != NULL ? kind_of(entry) : "");
    script_text(call, text_string(&digests));
    script_bytes(call, record);
    script_bytes(call, view_blob);
    return BERTH_OK;
}

const redisReply *record_field(const redisReply *item, const char *name)
{
    static const redisReply nil = {.type = REDIS_REPLY_NIL, .str = ""};
    const redisReply *fields = item->element[1];

    for (size_t i = 0; i + 1 < fields->elements; i += 2) {
        if (text_equal(fields->element[i]->str, name))
            return fields->element[i + 1];
    }
    return &nil;
}

uint64_t record_sequence(const redisReply *item)
{
    return strtoull(item->element[0]->str, NULL, 10);
}

size_t record_size(const redisReply *item)
{
    const redisReply *fields = item->element[1];
    size_t size = 0;

    for (size_t i = 0; i < fields->elements; i++)
        size += fields->element[i]->len;
    return size;
}

static int unpack_entry(struct arena *arena, ProtobufCBinaryData bytes, bool seals, pb_entry **out,
                        struct berth_error *err)
{
    int status = pb_unpack(arena, seals ? sealed_entry_type() : PB_DESCRIPTOR(entry), bytes.data,
                           bytes.len, out, err);

    /* The blob's checksum vouches for the encoding, but not for the text that was put in it. */
    if (status == BERTH_OK && seals && sealed_entry_check(*out, NULL) != BERTH_OK)
        status = BERTH_INVALID_ARGUMENT;
    if (status == BERTH_INVALID_ARGUMENT)
        return error_set(err, BERTH_DATA_LOSS, "it is not a %s", PB_DESCRIPTOR(entry)->name);
    return status;
}

int record_read(struct arena *arena, const redisReply *item,
                const pb_read_decisions_request *request, bool seals, pb_entry **out,
                struct berth_error *err)
{
    const bool with_view = request->include_views;
    ProtobufCBinaryData bytes;
    pb_entry *entry;

    *out = NULL;
    TRY(blob_expand(arena, reply_bytes(record_field(item, "record")), &bytes, err));
    if (memmem(bytes.data, bytes.len, request->workload, strlen(request->workload)) == NULL)
        return BERTH_OK;

    TRY(unpack_entry(arena, bytes, seals, &entry, err));
    if (!text_equal(entry->pool, record_field(item, "pool")->str))
        return error_set(err, BERTH_DATA_LOSS, "it is filed under another pool");
    if (with_view && entry->decisions != NULL)
        TRY(blob_unpack(arena, PB_DESCRIPTOR(ledger_view), reply_bytes(record_field(item, "view")),
                        &entry->view, err));
    if (!with_view)
        entry->forest_before = NULL;

    entry->sequence = record_sequence(item);
    entry->incarnation = reply_text(arena, record_field(item, "incarnation"));
    entry->committed_ms = reply_number(record_field(item, "committed_ms"));
    entry->valid_until_ms = reply_number(record_field(item, "valid_until_ms"));
    *out = entry;
    return BERTH_OK;
}
