#include "wire/json_fields.h"

#include "base/text.h"

static const struct {
    enum field_class class;
    size_t size;
} types[] = {
    [PROTOBUF_C_TYPE_INT32] = {FIELD_INT32, sizeof(int32_t)},
    [PROTOBUF_C_TYPE_SINT32] = {FIELD_INT32, sizeof(int32_t)},
    [PROTOBUF_C_TYPE_SFIXED32] = {FIELD_INT32, sizeof(int32_t)},
    [PROTOBUF_C_TYPE_UINT32] = {FIELD_UINT32, sizeof(uint32_t)},
    [PROTOBUF_C_TYPE_FIXED32] = {FIELD_UINT32, sizeof(uint32_t)},
    [PROTOBUF_C_TYPE_INT64] = {FIELD_INT64, sizeof(int64_t)},
    [PROTOBUF_C_TYPE_SINT64] = {FIELD_INT64, sizeof(int64_t)},
    [PROTOBUF_C_TYPE_SFIXED64] = {FIELD_INT64, sizeof(int64_t)},
    [PROTOBUF_C_TYPE_UINT64] = {FIELD_UINT64, sizeof(uint64_t)},
    [PROTOBUF_C_TYPE_FIXED64] = {FIELD_UINT64, sizeof(uint64_t)},
    [PROTOBUF_C_TYPE_FLOAT] = {FIELD_FLOAT, sizeof(float)},
    [PROTOBUF_C_TYPE_DOUBLE] = {FIELD_DOUBLE, sizeof(double)},
    [PROTOBUF_C_TYPE_BOOL] = {FIELD_BOOL, sizeof(protobuf_c_boolean)},
    [PROTOBUF_C_TYPE_ENUM] = {FIELD_ENUM, sizeof(int32_t)},
    [PROTOBUF_C_TYPE_STRING] = {FIELD_STRING, sizeof(char *)},
    [PROTOBUF_C_TYPE_BYTES] = {FIELD_BYTES, sizeof(ProtobufCBinaryData)},
    [PROTOBUF_C_TYPE_MESSAGE] = {FIELD_MESSAGE, sizeof(ProtobufCMessage *)},
};

enum field_class field_class_of(const ProtobufCFieldDescriptor *field)
{
    return types[field->type].class;
}

size_t field_value_size(const ProtobufCFieldDescriptor *field)
{
    return types[field->type].size;
}

/* Descriptors do not mark maps. protoc names their entries "FieldEntry", with just these fields. */
bool field_is_map(const ProtobufCFieldDescriptor *field)
{
    if (field->type != PROTOBUF_C_TYPE_MESSAGE || field->label != PROTOBUF_C_LABEL_REPEATED)
        return false;

    const ProtobufCMessageDescriptor *entry = field->descriptor;
    const char *suffix = strrchr(entry->short_name, 'E');
    return entry->n_fields == 2 && suffix != NULL && text_equal(suffix, "Entry") &&
           text_equal(entry->fields[0].name, "key") && text_equal(entry->fields[1].name, "value") &&
           entry->fields[0].type == PROTOBUF_C_TYPE_STRING;
}

struct field_name field_json_name(const ProtobufCFieldDescriptor *field)
{
    struct field_name name;
    size_t length = 0;
    bool starts_word = false;

    for (const char *at = field->name; *at != '\0'; at++) {
        BERTH_ASSERT(length < sizeof name.text - 1);
        if (starts_word && *at >= 'a' && *at <= 'z')
            name.text[length++] = (char)(*at - 'a' + 'A');
        else if (*at != '_')
            name.text[length++] = *at;
        starts_word = *at == '_';
    }
    name.text[length] = '\0';
    return name;
}
