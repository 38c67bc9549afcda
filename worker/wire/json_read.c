/* Fills a message from a parsed JSON value, by its descriptor. */
#include <errno.h>
#include <float.h>
#include <locale.h>
#include <stdlib.h>

#include "base/text.h"
#include "document/value.h"
#include "wire/json.h"
#include "wire/json_fields.h"

struct json_reading {
    struct arena *arena;
    const ProtobufCMessageDescriptor *type;
    const struct value *root;
    ProtobufCMessage *message;
};

static int read_message(struct arena *arena, const ProtobufCMessageDescriptor *type,
                        const struct value *json, ProtobufCMessage **out, struct berth_error *err);

/* Each of the following returns false if the value is not of its type. Numbers may be quoted. */

static bool read_integer(const struct value *json, __int128 least, __int128 most, __int128 *out)
{
    const bool only_digits = json->text[strspn(json->text, "0123456789")] == '\0';
    int64_t number;

    if (only_digits && json->text[0] != '\0') {
        errno = 0;
        *out = strtoull(json->text, NULL, 10);
        return errno == 0 && *out <= most;
    }

    /* Only bare integers reach the ends of the 64-bit range. */
    struct value bare = *json;
    bare.quoted =
        json->text[strspn(json->text, "-0123456789")] != '\0' || text_starts_with(json->text, "-0");
    if (!value_to_integer(&bare, &number))
        return false;
    *out = number;
    return number >= least && number <= most;
}

static bool read_real(const struct value *json, double largest, double *out)
{
    const char *text = json->text;
    const bool named = text_equal(text, "NaN") || text_equal(text + (*text == '-'), "Infinity");
    char *end;

    if (!named && text[strspn(text, "+-.0123456789eE")] != '\0')
        return false;

    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    BERTH_ASSERT(plain != (locale_t)0);
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && *end == '\0' && (named || (*out <= largest && *out >= -largest));
}

/* Either alphabet, with or without padding. */
static bool read_base64(struct arena *arena, const char *text, ProtobufCBinaryData *out)
{
    static const char digits[] = BASE64_DIGITS;
    const size_t length = strcspn(text, "=");
    uint32_t bits = 0;
    int bit_count = 0;

    *out = (ProtobufCBinaryData){.data = arena_alloc(arena, length, 1)};
    for (size_t i = 0; i < length; i++) {
        const char *digit = strchr(digits, text[i] == '-' ? '+' : text[i] == '_' ? '/' : text[i]);
        if (digit == NULL)
            return false;

        bits = bits << 6 | (uint32_t)(digit - digits);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            out->data[out->len++] = (uint8_t)(bits >> bit_count);
        }
    }
    return length % 4 != 1 && text[length + strspn(text + length, "=")] == '\0';
}

static bool read_enum(const ProtobufCEnumDescriptor *type, const struct value *json, __int128 *out)
{
    const ProtobufCEnumValue *known =
        protobuf_c_enum_descriptor_get_value_by_name(type, json->text);

    if (known == NULL)
        return read_integer(json, INT32_MIN, INT32_MAX, out);
    *out = known->value;
    return true;
}

/* Stores the scalar, and returns NULL; or else returns what was expected. */
static const char *read_scalar(struct arena *arena, const ProtobufCFieldDescriptor *field,
                               const struct value *json, void *out)
{
    __int128 integer = 0;
    double real = 0;
    bool good;

    switch (field_class_of(field)) {
    case FIELD_INT32:
        good = read_integer(json, INT32_MIN, INT32_MAX, &integer);
        *(int32_t *)out = (int32_t)integer;
        return good ? NULL : "a whole number of 32 bits";
    case FIELD_UINT32:
        good = read_integer(json, 0, UINT32_MAX, &integer);
        *(uint32_t *)out = (uint32_t)integer;
        return good ? NULL : "a whole number of 32 bits, 0 or more";
    case FIELD_INT64:
        good = read_integer(json, INT64_MIN, INT64_MAX, &integer);
        *(int64_t *)out = (int64_t)integer;
        return good ? NULL : "a whole number of 64 bits";
    case FIELD_UINT64:
        good = read_integer(json, 0, UINT64_MAX, &integer);
        *(uint64_t *)out = (uint64_t)integer;
        return good ? NULL : "a whole number of 64 bits, 0 or more";
    case FIELD_FLOAT:
        good = read_real(json, FLT_MAX, &real);
        *(float *)out = good ? (float)real : 0;
        return good ? NULL : "a number";
    case FIELD_DOUBLE:
        return read_real(json, DBL_MAX, out) ? NULL : "a number";
    case FIELD_BOOL:
        *(protobuf_c_boolean *)out = text_equal(json->text, "true");
        good = text_equal(json->text, "true") || text_equal(json->text, "false");
        return good && !json->quoted ? NULL : "true or false";
    case FIELD_ENUM:
        good = read_enum(field->descriptor, json, &integer);
        *(int32_t *)out = (int32_t)integer;
        return good ? NULL : "a value of its enum";
    case FIELD_STRING:
        *(const char **)out = json->text;
        return json->quoted ? NULL : "a string";
    default:
        return json->quoted && read_base64(arena, json->text, out) ? NULL : "a string in base64";
    }
}

static int refuse(const struct value *json, const ProtobufCFieldDescriptor *field,
                  const char *expected, struct berth_error *err)
{
    const struct field_name name = field_json_name(field);

    return error_set(err, BERTH_INVALID_ARGUMENT, "JSON:%u: %s: expected %s", json->line, name.text,
                     expected);
}

static int read_value(struct arena *arena, const ProtobufCFieldDescriptor *field,
                      const struct value *json, void *out, struct berth_error *err)
{
    static const struct value no_scalar = {.text = ""}; /* which no type accepts */

    if (json->mended)
        return refuse(json, field, "UTF-8 without NUL", err);
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        if (json->kind != VALUE_MAP)
            return refuse(json, field, "an object", err);
        return read_message(arena, field->descriptor, json, out, err);
    }

    const char *expected =
        read_scalar(arena, field, json->kind == VALUE_SCALAR ? json : &no_scalar, out);
    return expected == NULL ? BERTH_OK : refuse(json, field, expected, err);
}

static int read_map_entry(struct arena *arena, const ProtobufCMessageDescriptor *type,
                          const struct value *json, void *out, struct berth_error *err)
{
    char *entry = pb_new(arena, type);

    *(void **)out = entry;
    *(const char **)(entry + type->fields[0].offset) = json->key;
    return read_value(arena, &type->fields[1], json, entry + type->fields[1].offset, err);
}

static int read_repeated(struct arena *arena, const ProtobufCFieldDescriptor *field,
                         const struct value *json, char *message, struct berth_error *err)
{
    const bool map = field_is_map(field);
    const size_t size = field_value_size(field);

    if (json->kind != (map ? VALUE_MAP : VALUE_LIST))
        return refuse(json, field, map ? "an object" : "an array", err);

    char *values = arena_alloc(arena, json->count, size);
    *(void **)(message + field->offset) = values;
    *(size_t *)(message + field->quantifier_offset) = json->count;
    for (uint32_t i = 0; i < json->count; i++) {
        if (map)
            TRY(read_map_entry(arena, field->descriptor, &json->items[i], values + i * size, err));
        else
            TRY(read_value(arena, field, &json->items[i], values + i * size, err));
    }
    return BERTH_OK;
}

static int read_field(struct arena *arena, const ProtobufCFieldDescriptor *field,
                      const struct value *json, char *message, struct berth_error *err)
{
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return read_repeated(arena, field, json, message, err);
    if (field_is_in_oneof(field)) {
        uint32_t *chosen = (uint32_t *)(message + field->quantifier_offset);

        if (*chosen != 0)
            return refuse(json, field, "no other field of its oneof", err);
        *chosen = field->id;
    }
    return read_value(arena, field, json, message + field->offset, err);
}

static const ProtobufCFieldDescriptor *find_field(const ProtobufCMessageDescriptor *type,
                                                  const char *name)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(type, name);

    for (unsigned i = 0; field == NULL && i < type->n_fields; i++) {
        const struct field_name json_name = field_json_name(&type->fields[i]);

        if (text_equal(json_name.text, name))
            field = &type->fields[i];
    }
    return field;
}

static int read_message(struct arena *arena, const ProtobufCMessageDescriptor *type,
                        const struct value *json, ProtobufCMessage **out, struct berth_error *err)
{
    *out = pb_new(arena, type);
    for (uint32_t i = 0; i < json->count; i++) {
        const struct value *member = &json->items[i];
        const ProtobufCFieldDescriptor *field = find_field(type, member->key);

        if (field == NULL)
            return error_set(err, BERTH_INVALID_ARGUMENT, "JSON:%u: %s has no field \"%.200s\"",
                             member->line, type->name, member->key);
        if (!text_equal(member->key, field->name) && value_member(json, field->name) != NULL)
            return refuse(member, field, "only one of its two names", err);
        if (member->kind != VALUE_NULL)
            TRY(read_field(arena, field, member, (char *)*out, err));
    }
    return BERTH_OK;
}

static int read_root(void *context, struct berth_error *err)
{
    struct json_reading *reading = context;

    if (reading->root->kind != VALUE_MAP)
        return error_set(err, BERTH_INVALID_ARGUMENT, "JSON:%u: expected an object, for a %s",
                         reading->root->line, reading->type->name);
    return read_message(reading->arena, reading->type, reading->root, &reading->message, err);
}

int pb_read_json(struct arena *arena, const ProtobufCMessageDescriptor *type, const char *text,
                 size_t size, void *out, struct berth_error *err)
{
    struct json_reading reading = {.arena = arena, .type = type};

    TRY(value_parse_json(arena, "JSON", text, size, &reading.root, err));
    TRY(arena_guard(arena, read_root, &reading, err));
    memcpy(out, &reading.message, sizeof reading.message);
    return BERTH_OK;
}
