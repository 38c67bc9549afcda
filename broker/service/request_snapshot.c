#include "service/request_snapshot.h"

#include <string.h>

#include "manifest/reader.h"

/* It needs no guard, so that the caller is sure to destroy the reader. */
static int read_packed(struct reader *reader, struct arena *arena, const char *manifests,
                       ProtobufCBinaryData *out, struct berth_error *err)
{
    pb_snapshot *snapshot;

    TRY(reader_add_text(reader, "manifests", manifests, strlen(manifests), err));
    TRY(reader_finish(reader, &snapshot, err));
    out->data = arena_try_alloc(arena, protobuf_c_message_get_packed_size(&snapshot->base));
    if (out->data == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for the snapshot");
    out->len = protobuf_c_message_pack(&snapshot->base, out->data);
    return BERTH_OK;
}

int request_snapshot(struct arena *arena, pb_snapshot *given, const char *manifests,
                     pb_snapshot **out, struct berth_error *err)
{
    const bool has_text = manifests[0] != '\0';

    if (given == NULL && !has_text)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the request has no snapshot and no manifests");
    if (given != NULL && has_text)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the request has both a snapshot and manifests");
    *out = given;
    if (given != NULL)
        return BERTH_OK;

    struct reader *reader;
    ProtobufCBinaryData packed;
    TRY(reader_create(&reader, err));

    const int status = read_packed(reader, arena, manifests, &packed, err);
    reader_destroy(reader);
    TRY(status);
    return pb_unpack(arena, PB_DESCRIPTOR(snapshot), packed.data, packed.len, out, err);
}
