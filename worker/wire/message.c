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

const char *verdict_name(Berth__V1__Verdict verdict)
{
    const ProtobufCEnumValue *value =
        protobuf_c_enum_descriptor_get_value(PB_DESCRIPTOR(verdict), (int)verdict);

    return value != NULL ? value->name + strlen("VERDICT_") : "UNKNOWN";
}

ProtobufCBinaryData pb_pack(struct arena *arena, const ProtobufCMessage *message)
{
    uint8_t *bytes = arena_alloc(arena, protobuf_c_message_get_packed_size(message), 1);

    return (ProtobufCBinaryData){.len = protobuf_c_message_pack(message, bytes), .data = bytes};
}

bool pb_equal(struct arena *scratch, const ProtobufCMessage *a, const ProtobufCMessage *b)
{
    const struct arena_mark mark = arena_mark(scratch);
    const ProtobufCBinaryData left = pb_pack(scratch, a);
    const ProtobufCBinaryData right = pb_pack(scratch, b);
    const bool is_equal = left.len == right.len && memcmp(left.data, right.data, left.len) == 0;

    arena_rewind(scratch, mark);
    return is_equal;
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

static void *copy_alloc(void *arena, size_t size)
{
    return arena_alloc(arena, size, 1);
}

void *pb_copy(struct arena *arena, const ProtobufCMessage *message)
{
    const ProtobufCBinaryData bytes = pb_pack(arena, message);
    ProtobufCAllocator allocator = {copy_alloc, unpack_free, arena};
    void *copy = protobuf_c_message_unpack(message->descriptor, &allocator, bytes.len, bytes.data);

    BERTH_ASSERT(copy != NULL);
    return copy;
}

/* Encoded bytes that protobuf-c has accepted, and so are well-formed. */
struct encoding {
    const uint8_t *next;
    size_t left;
};

static struct encoding take_bytes(struct encoding *from, uint64_t count)
{
    const struct encoding taken = {from->next, count < from->left ? (size_t)count : from->left};

    from->next += taken.left;
    from->left -= taken.left;
    return taken;
}

static uint64_t take_varint(struct encoding *from)
{
    uint64_t value = 0;

    for (unsigned shift = 0; from->left > 0 && shift < 64; shift += 7) {
        const uint8_t byte = *from->next++;

        from->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static int check_string(const ProtobufCMessageDescriptor *type, const char *field,
                        struct encoding string, struct berth_error *err)
{
    if (is_plain_ascii((const char *)string.next, string.left)) /* much quicker than decoding */
        return BERTH_OK;
    if (utf8_valid_prefix((const char *)string.next, string.left) != string.left)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s.%s is not UTF-8", type->name, field);
    if (memchr(string.next, '\0', string.left) != NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s.%s has a NUL", type->name, field);
    return BERTH_OK;
}

/* Our fields are numbered from 1 with hardly a gap. */
static const ProtobufCFieldDescriptor *field_numbered(const ProtobufCMessageDescriptor *type,
                                                      unsigned number)
{
    if (number - 1 < type->n_fields && type->fields[number - 1].id == number)
        return &type->fields[number - 1];
    return protobuf_c_message_descriptor_get_field(type, number);
}

/* protobuf-c takes any bytes for a string, and JSON and other languages do not. A NUL would cut a
 * name short and make it another's, and only the encoding still shows one. */
static int check_strings(const ProtobufCMessageDescriptor *type, struct encoding message,
                         struct berth_error *err)
{
    while (message.left > 0) {
        const uint64_t tag = take_varint(&message);
        const ProtobufCWireType wire_type = (ProtobufCWireType)(tag & 7);

        if (wire_type == PROTOBUF_C_WIRE_TYPE_VARINT) {
            take_varint(&message);
            continue;
        }
        if (wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) {
            take_bytes(&message, wire_type == PROTOBUF_C_WIRE_TYPE_64BIT ? 8 : 4);
            continue;
        }

        const struct encoding value = take_bytes(&message, take_varint(&message));
        const ProtobufCFieldDescriptor *field = field_numbered(type, (unsigned)(tag >> 3));
        if (field != NULL && field->type == PROTOBUF_C_TYPE_MESSAGE)
            TRY(check_strings(field->descriptor, value, err));
        else if (field != NULL && field->type == PROTOBUF_C_TYPE_STRING)
            TRY(check_string(type, field->name, value, err));
    }
    return BERTH_OK;
}

int pb_check_strings(const ProtobufCMessageDescriptor *type, ProtobufCBinaryData bytes,
                     struct berth_error *err)
{
    return check_strings(type, (struct encoding){bytes.data, bytes.len}, err);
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
    TRY(check_strings(type, (struct encoding){bytes, size}, err));
    memcpy(out, &message, sizeof message);
    return BERTH_OK;
}
