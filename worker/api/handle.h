/* What is behind libberth's opaque types: a message that owns all its memory. */
#ifndef BERTH_API_HANDLE_H
#define BERTH_API_HANDLE_H

#include <berth/berth.h>

#include "engine/engine.h"

/* The public structs are never defined: a pointer to one is a pointer to this. */
struct handle {
    struct arena arena;
    void *message;
    ProtobufCBinaryData bytes;     /* the message, packed */
    const struct outline *outline; /* of a policy: what it comes to */
};

/* out points to a pointer to the public struct. */
int handle_decode(const ProtobufCMessageDescriptor *type, const void *bytes, size_t size, void *out,
                  struct berth_error *err);
int handle_copy(const ProtobufCMessage *message, void *out, struct berth_error *err);
void handle_destroy(void *handle);

/* NULL for NULL. */
static inline void *handle_message(const void *handle)
{
    return handle != NULL ? ((const struct handle *)handle)->message : NULL;
}

const void *handle_bytes(const void *handle, size_t *size);

/* The workload of that "namespace/name", if it has a `group`; else NULL. */
const pb_workload *snapshot_find_group(const pb_snapshot *snapshot, const char *name);

#endif
