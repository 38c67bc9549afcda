/* Walks a message by its descriptor, and prints it. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "wire/json_fields.h"
#include "wire/json_printer.h"

enum {
    NUMBER_SIZE = 40
};

static void write_message(struct printer *printer, const ProtobufCMessage *message);

static void write_real(struct printer *printer, double number, bool single)
{
    char text[NUMBER_SIZE];

    if (!isfinite(number)) {
        printer_string(printer, isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
        return;
    }

    /* With no more digits than it takes to read the same number back. */
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if ((single ? strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }

    char *comma = strchr(text, ','); /* from the locale of a program that embeds libberth */
    if (comma != NULL)
        *comma = '.';
    printer_literal(printer, text);
}

static void write_small_integer(struct printer *printer, int64_t number)
{
    char text[NUMBER_SIZE];

    snprintf(text, sizeof text, "%" PRId64, number);
    printer_literal(printer, text);
}

/* As a string, since JSON's readers keep only 53 bits of a number. */
static void write_large_integer(struct printer *printer, const void *value, bool is_signed)
{
    char text[NUMBER_SIZE];

    if (is_signed)
        snprintf(text, sizeof text, "%" PRId64, *(const int64_t *)value);
    else
        snprintf(text, sizeof text, "%" PRIu64, *(const uint64_t *)value);
    printer_string(printer, text);
}

static void write_enum(struct printer *printer, const ProtobufCEnumDescriptor *type, int number)
{
    const ProtobufCEnumValue *known = protobuf_c_enum_descriptor_get_value(type, number);

    if (known != NULL)
        printer_string(printer, known->name);
    else
        write_small_integer(printer, number);
}

static void write_base64(struct printer *printer, const ProtobufCBinaryData *bytes)
{
    printer_open_string(printer);
    for (size_t at = 0; at < bytes->len; at += 3) {
        const size_t count = bytes->len - at < 3 ? bytes->len - at : 3;
        char digits[] = "====";
        uint32_t bits = 0;

        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)bytes->data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i <= count; i++)
            digits[i] = BASE64_DIGITS[bits >> (18 - 6 * i) & 63];
        printer_add_to_string(printer, digits);
    }
    printer_close_string(printer);
}

static const char *string_at(const void *value)
{
    const char *string = *(const char *const *)value;

    return string != NULL ? string : "";
}

static void write_value(struct printer *printer, const ProtobufCFieldDescriptor *field,
                        const void *value)
{
    switch (field_class_of(field)) {
    case FIELD_INT32:
        write_small_integer(printer, *(const int32_t *)value);
        break;
    case FIELD_UINT32:
        write_small_integer(printer, *(const uint32_t *)value);
        break;
    case FIELD_INT64:
    case FIELD_UINT64:
        write_large_integer(printer, value, field_class_of(field) == FIELD_INT64);
        break;
    case FIELD_FLOAT:
        write_real(printer, *(const float *)value, true);
        break;
    case FIELD_DOUBLE:
        write_real(printer, *(const double *)value, false);
        break;
    case FIELD_BOOL:
        printer_literal(printer, *(const protobuf_c_boolean *)value ? "true" : "false");
        break;
    case FIELD_ENUM:
        write_enum(printer, field->descriptor, *(const int32_t *)value);
        break;
    case FIELD_STRING:
        printer_string(printer, string_at(value));
        break;
    case FIELD_BYTES:
        write_base64(printer, value);
        break;
    case FIELD_MESSAGE:
        write_message(printer, *(const ProtobufCMessage *const *)value);
        break;
    }
}

static void write_map(struct printer *printer, const ProtobufCMessageDescriptor *type,
                      const char *const *entries, size_t count)
{
    const ProtobufCFieldDescriptor *key = &type->fields[0];
    const ProtobufCFieldDescriptor *value = &type->fields[1];

    printer_open(printer, "{}");
    for (size_t i = 0; i < count; i++) {
        printer_key(printer, string_at(entries[i] + key->offset));
        write_value(printer, value, entries[i] + value->offset);
    }
    printer_close(printer, "{}");
}

static void write_list(struct printer *printer, const ProtobufCFieldDescriptor *field,
                       const char *values, size_t count)
{
    printer_open(printer, "[]");
    for (size_t i = 0; i < count; i++) {
        printer_item(printer);
        write_value(printer, field, values + i * field_value_size(field));
    }
    printer_close(printer, "[]");
}

static size_t count_of(const char *message, const ProtobufCFieldDescriptor *field)
{
    return *(const size_t *)(message + field->quantifier_offset);
}

static bool is_given(const char *message, const ProtobufCFieldDescriptor *field)
{
    static const char zeros[sizeof(uint64_t)];
    const void *value = message + field->offset;

    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return count_of(message, field) > 0;
    if (field_is_in_oneof(field))
        return *(const uint32_t *)(message + field->quantifier_offset) == field->id;
    if (field->type == PROTOBUF_C_TYPE_STRING)
        return *string_at(value) != '\0';
    if (field->type == PROTOBUF_C_TYPE_BYTES)
        return ((const ProtobufCBinaryData *)value)->len > 0;
    return memcmp(value, zeros, field_value_size(field)) != 0;
}

static void write_field(struct printer *printer, const char *message,
                        const ProtobufCFieldDescriptor *field)
{
    const void *member = message + field->offset;
    const struct field_name name = field_json_name(field);

    printer_key(printer, name.text);
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        write_value(printer, field, member);
    else if (field_is_map(field))
        write_map(printer, field->descriptor, *(void *const *)member, count_of(message, field));
    else
        write_list(printer, field, *(void *const *)member, count_of(message, field));
}

/* NULL, which a map's entry may hold, is an empty message. */
static void write_message(struct printer *printer, const ProtobufCMessage *message)
{
    printer_open(printer, "{}");
    for (unsigned i = 0; message != NULL && i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];

        if (is_given((const char *)message, field))
            write_field(printer, (const char *)message, field);
    }
    printer_close(printer, "{}");
}

int pb_write_text(FILE *stream, const ProtobufCMessage *message, enum pb_style style,
                  struct berth_error *err)
{
    struct printer printer;

    printer_start(&printer, stream, style);
    write_message(&printer, message);
    return printer_finish(&printer, err);
}

static void print_message(struct printer *printer, const void *message)
{
    write_message(printer, message);
}

int pb_write_json(struct arena *arena, const ProtobufCMessage *message, ProtobufCBinaryData *out,
                  struct berth_error *err)
{
    return printer_capture(arena, print_message, message, out, err);
}
