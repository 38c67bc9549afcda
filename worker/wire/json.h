/* The proto3 JSON mapping, for any message, driven by its descriptor. */
#ifndef BERTH_WIRE_JSON_H
#define BERTH_WIRE_JSON_H

#include <stdio.h>

#include "wire/message.h"

enum pb_style {
    PB_JSON_INDENTED,
    PB_JSON_ONE_LINE,
    PB_YAML, /* the same mapping, as one YAML document that starts with "---" */
};

/* Writes the message and a newline, as it goes. Fields at their defaults are left out. */
int pb_write_text(FILE *stream, const ProtobufCMessage *message, enum pb_style style,
                  struct berth_error *err);

/* The same as one line of JSON in the arena. It needs no guard. */
int pb_write_json(struct arena *arena, const ProtobufCMessage *message, ProtobufCBinaryData *out,
                  struct berth_error *err);

/* Reads one JSON object; *out, a pointer to the message's type, lives in the arena. Fields go by
 * either of their names. An unknown field or a wrong type is BERTH_INVALID_ARGUMENT. */
int pb_read_json(struct arena *arena, const ProtobufCMessageDescriptor *type, const char *text,
                 size_t size, void *out, struct berth_error *err);

#endif
