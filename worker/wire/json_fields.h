/* What the JSON writer and reader both need to know of a field. */
#ifndef BERTH_WIRE_JSON_FIELDS_H
#define BERTH_WIRE_JSON_FIELDS_H

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* Field types that are held alike in memory and spelt alike in JSON. */
enum field_class {
    FIELD_INT32,
    FIELD_UINT32,
    FIELD_INT64,
    FIELD_UINT64,
    FIELD_FLOAT,
    FIELD_DOUBLE,
    FIELD_BOOL,
    FIELD_ENUM,
    FIELD_STRING,
    FIELD_BYTES,
    FIELD_MESSAGE,
};

enum field_class field_class_of(const ProtobufCFieldDescriptor *field);

/* Of one value, which for a string or a message is a pointer. */
size_t field_value_size(const ProtobufCFieldDescriptor *field);

/* Whether it is a `map<string, ...>`, which protobuf-c holds as a list of entries. */
bool field_is_map(const ProtobufCFieldDescriptor *field);

struct field_name {
    char text[64];
};

/* "pod_sets" is "podSets". */
struct field_name field_json_name(const ProtobufCFieldDescriptor *field);

static inline bool field_is_in_oneof(const ProtobufCFieldDescriptor *field)
{
    return (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) != 0;
}

#endif
