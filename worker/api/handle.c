#include "api/handle.h"

#include <stdlib.h>
#include <string.h>

struct filling {
    struct handle *handle;
    const ProtobufCMessageDescriptor *type;
    const ProtobufCMessage *original; /* or NULL, and then: */
    const void *bytes;
    size_t size;
};

static int fill(void *context, struct berth_error *err)
{
    const struct filling *filling = context;
    struct handle *handle = filling->handle;

    if (filling->original != NULL)
        handle->bytes = pb_pack(&handle->arena, filling->original);
    else
        handle->bytes = (ProtobufCBinaryData){
            filling->size, arena_copy(&handle->arena, filling->bytes, filling->size)};
    return pb_unpack(&handle->arena, filling->type, handle->bytes.data, handle->bytes.len,
                     &handle->message, err);
}

static int create(struct filling filling, void *out, struct berth_error *err)
{
    filling.handle = calloc(1, sizeof *filling.handle);
    if (filling.handle == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");

    const int status = arena_guard(&filling.handle->arena, fill, &filling, err);
    if (status == BERTH_OK)
        memcpy(out, &filling.handle, sizeof(struct handle *));
    else
        handle_destroy(filling.handle);
    return status;
}

int handle_decode(const ProtobufCMessageDescriptor *type, const void *bytes, size_t size, void *out,
                  struct berth_error *err)
{
    return create((struct filling){.type = type, .bytes = bytes, .size = size}, out, err);
}

int handle_copy(const ProtobufCMessage *message, void *out, struct berth_error *err)
{
    return create((struct filling){.type = message->descriptor, .original = message}, out, err);
}

void handle_destroy(void *handle)
{
    if (handle != NULL)
        arena_free(&((struct handle *)handle)->arena);
    free(handle);
}

const void *handle_bytes(const void *handle, size_t *size)
{
    const ProtobufCBinaryData *bytes = &((const struct handle *)handle)->bytes;

    *size = bytes->len;
    return bytes->data;
}

const char *berth_version(void)
{
    return BERTH_VERSION;
}
