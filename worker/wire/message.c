#include "wire/message.h"

#include "base/text.h"

void *pb_new(struct arena *arena, const ProtobufCMessageDescriptor *type)
{
    ProtobufCMessage *message = arena_alloc(arena, 1, type->sizeof_message);

    type->message_init(message);
    return message;
}

uint32_t pb_field_number(const ProtobufCMessage *message, const char *field)
{
    return protobuf_c_message_descriptor_get_field_by_name(message->descriptor, field)->id;
}

ProtobufCBinaryData pb_pack(struct arena *arena, const ProtobufCMessage *message)
{
    uint8_t *bytes = arena_alloc(arena, protobuf_c_message_get_packed_size(message), 1);

    return (ProtobufCBinaryData){.len = protobuf_c_message_pack(message, bytes), .data = bytes};
}

struct unpack_memory {
    struct arena *arena;
    bool ran_out;
};

static void *unpack_alloc(void *context, size_t size)
{
    struct unpack_memory *memory = context;
    void *allocated = arena_try_alloc(memory->arena, size);

    memory->ran_out |= allocated == NULL;
    return allocated;
}

static void unpack_free(void *context, void *allocated)
{
    (void)context;
    (void)allocated;
}

/* The strings or submessages that a field holds: none, one or many. */
static void *const *pointers_in(const ProtobufCMessage *message,
                                const ProtobufCFieldDescriptor *field, size_t *count)
{
    const char *base = (const char *)message;
    void *const *member = (void *const *)(base + field->offset);

    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        *count = *(const size_t *)(base + field->quantifier_offset);
        return *member;
    }

    const bool chosen = (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) == 0 ||
                        *(const uint32_t *)(base + field->quantifier_offset) == field->id;
    *count = chosen && *member != NULL ? 1 : 0;
    return member;
}

/* protobuf-c takes any bytes for a string, and JSON and other languages do not. */
static int check_strings(const ProtobufCMessage *message, struct berth_error *err)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;

    for (unsigned f = 0; f < type->n_fields; f++) {
        const ProtobufCFieldDescriptor *field = &type->fields[f];
        if (field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;

        size_t count;
        void *const *values = pointers_in(message, field, &count);
        for (size_t i = 0; i < count; i++) {
            if (field->type == PROTOBUF_C_TYPE_MESSAGE)
                TRY(check_strings(values[i], err));
            else if (utf8_valid_prefix(values[i], strlen(values[i])) != strlen(values[i]))
                return error_set(err, BERTH_INVALID_ARGUMENT, "%s.%s is not UTF-8", type->name,
                                 field->name);
        }
    }
    return BERTH_OK;
}

int pb_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, const void *bytes,
              size_t size, void *out, struct berth_error *err)
{
    struct unpack_memory memory = {.arena = arena};
    ProtobufCAllocator allocator = {unpack_alloc, unpack_free, &memory};
    ProtobufCMessage *message = protobuf_c_message_unpack(type, &allocator, size, bytes);

    if (message == NULL && memory.ran_out)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED,
                         "a %s of %zu bytes needs more memory than is allowed", type->name, size);
    if (message == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%zu bytes are not a %s: malformed or truncated", size, type->name);
    TRY(check_strings(message, err));
    memcpy(out, &message, sizeof message);
    return BERTH_OK;
}
