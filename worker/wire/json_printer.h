/* The syntax of JSON and of block YAML: brackets, indentation and quoting. */
#ifndef BERTH_WIRE_JSON_PRINTER_H
#define BERTH_WIRE_JSON_PRINTER_H

#include <stdbool.h>

#include "wire/json.h"

struct printer {
    FILE *stream;
    enum pb_style style;
    int depth;
    bool empty;      /* the innermost map or list has no entry yet */
    bool after_dash; /* YAML: a map's first key goes on the line of its "-" */
    size_t used;
    char buffer[16 * 1024]; /* a call of stdio for each token would double the time */
};

void printer_start(struct printer *printer, FILE *stream, enum pb_style style);
/* Ends the line, and hands the rest to the stream, without flushing that. */
int printer_finish(struct printer *printer, struct berth_error *err);

/* brackets is "{}" or "[]". */
void printer_open(struct printer *printer, const char *brackets);
void printer_close(struct printer *printer, const char *brackets);

/* One of these comes before each value in a map or list. */
void printer_key(struct printer *printer, const char *key);
void printer_item(struct printer *printer);

void printer_string(struct printer *printer, const char *string);
/* A key and its string. */
void printer_member(struct printer *printer, const char *key, const char *string);
/* A number, or true or false. */
void printer_literal(struct printer *printer, const char *literal);

/* A string in pieces that need no escapes. */
void printer_open_string(struct printer *printer);
void printer_add_to_string(struct printer *printer, const char *piece);
void printer_close_string(struct printer *printer);

/* Prints one value. It must not allocate from an arena. */
typedef void printer_body(struct printer *printer, const void *context);

/* What body prints, as one line of JSON in the arena. It needs no guard. */
int printer_capture(struct arena *arena, printer_body *body, const void *context,
                    ProtobufCBinaryData *out, struct berth_error *err);

#endif
