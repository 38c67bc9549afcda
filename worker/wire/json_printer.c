#include "wire/json_printer.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"

enum {
    REPLACEMENT_CHARACTER = 0xFFFD
};

static void drain(struct printer *printer)
{
    fwrite(printer->buffer, 1, printer->used, printer->stream);
    printer->used = 0;
}

static inline void put(struct printer *printer, char byte)
{
    if (printer->used == sizeof printer->buffer)
        drain(printer);
    printer->buffer[printer->used++] = byte;
}

static void put_bytes(struct printer *printer, const char *bytes, size_t size)
{
    if (size > sizeof printer->buffer - printer->used) {
        drain(printer);
        fwrite(bytes, 1, size, printer->stream);
        return;
    }
    memcpy(printer->buffer + printer->used, bytes, size);
    printer->used += size;
}

static void put_text(struct printer *printer, const char *text)
{
    put_bytes(printer, text, strlen(text));
}

/* Strings */

static void put_escape(struct printer *printer, unsigned character)
{
    char escape[16];

    if (character == '"' || character == '\\')
        snprintf(escape, sizeof escape, "\\%c", character);
    else if (character == '\n')
        snprintf(escape, sizeof escape, "\\n");
    else
        snprintf(escape, sizeof escape, "\\u%04x", character);
    put_text(printer, escape);
}

/* What would disturb a terminal, or YAML would not read back. */
static bool needs_escape(unsigned character)
{
    return character <= 0x9F || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069) || character == 0xFEFF ||
           character == 0xFFFE || character == 0xFFFF;
}

/* Writes one character that is not plain ASCII, and returns its size. */
static size_t put_special(struct printer *printer, const char *at)
{
    const uint8_t lead = (uint8_t)at[0];
    const size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0x80 ? 2 : 1;

    if (utf8_valid_prefix(at, strnlen(at, size)) != size) {
        put_escape(printer, REPLACEMENT_CHARACTER);
        return 1;
    }

    unsigned character = size == 1 ? lead : lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++)
        character = character << 6 | ((uint8_t)at[i] & 0x3F);
    if (needs_escape(character))
        put_escape(printer, character);
    else
        put_bytes(printer, at, size);
    return size;
}

/* YAML's double-quoted strings take these escapes too. */
static void put_quoted(struct printer *printer, const char *at)
{
    put(printer, '"');
    while (*at != '\0') {
        const char *plain = at;

        while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
            at++;
        put_bytes(printer, plain, (size_t)(at - plain));
        if (*at != '\0')
            at += put_special(printer, at);
    }
    put(printer, '"');
}

static bool is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/* Whether every version of YAML reads it as this very string. */
static bool can_go_bare(const char *string)
{
    static const char *const words[] = {"true", "false", "null", "yes", "no",
                                        "on",   "off",   "y",    "n"};
    const char *at = string;

    if (!is_letter(*at))
        return false;
    while (is_letter(*at) || (*at >= '0' && *at <= '9') || *at == '-' || *at == '.' || *at == '/' ||
           *at == '_')
        at++;
    for (size_t i = 0; at - string <= 5 && i < COUNT_OF(words); i++) {
        if (strcasecmp(string, words[i]) == 0)
            return false;
    }
    return *at == '\0';
}

static void put_string(struct printer *printer, const char *string)
{
    if (printer->style == PB_YAML && can_go_bare(string))
        put_text(printer, string);
    else
        put_quoted(printer, string);
}

/* Structure */

static void new_line(struct printer *printer)
{
    if (printer->style == PB_JSON_ONE_LINE)
        return;
    put(printer, '\n');
    for (int level = printer->style == PB_YAML ? 1 : 0; level < printer->depth; level++)
        put_bytes(printer, "  ", 2);
}

static void start_entry(struct printer *printer)
{
    if (!printer->empty && printer->style != PB_YAML)
        put(printer, ',');
    if (printer->after_dash)
        put(printer, ' ');
    else
        new_line(printer);
    printer->empty = printer->after_dash = false;
}

static void start_scalar(struct printer *printer)
{
    if (printer->style == PB_YAML)
        put(printer, ' ');
    printer->after_dash = false;
}

void printer_start(struct printer *printer, FILE *stream, enum pb_style style)
{
    printer->stream = stream;
    printer->style = style;
    printer->depth = 0;
    printer->empty = printer->after_dash = false;
    printer->used = 0;
    if (style == PB_YAML)
        put_text(printer, "---");
}

int printer_finish(struct printer *printer, struct berth_error *err)
{
    put(printer, '\n');
    drain(printer);
    if (ferror(printer->stream))
        return error_set(err, BERTH_UNAVAILABLE, "cannot write the output: %s", strerror(errno));
    return BERTH_OK;
}

void printer_open(struct printer *printer, const char *brackets)
{
    if (printer->style != PB_YAML)
        put(printer, brackets[0]);
    printer->depth++;
    printer->empty = true;
}

void printer_close(struct printer *printer, const char *brackets)
{
    printer->depth--;
    if (printer->style != PB_YAML) {
        if (!printer->empty)
            new_line(printer);
        put(printer, brackets[1]);
    } else if (printer->empty) {
        printer_literal(printer, brackets);
    }
    printer->empty = false;
}

void printer_key(struct printer *printer, const char *key)
{
    start_entry(printer);
    put_string(printer, key);
    put(printer, ':');
    if (printer->style == PB_JSON_INDENTED)
        put(printer, ' ');
}

void printer_item(struct printer *printer)
{
    start_entry(printer);
    if (printer->style == PB_YAML) {
        put(printer, '-');
        printer->after_dash = true;
    }
}

void printer_string(struct printer *printer, const char *string)
{
    start_scalar(printer);
    put_string(printer, string);
}

void printer_member(struct printer *printer, const char *key, const char *string)
{
    printer_key(printer, key);
    printer_string(printer, string);
}

void printer_literal(struct printer *printer, const char *literal)
{
    start_scalar(printer);
    put_text(printer, literal);
}

void printer_open_string(struct printer *printer)
{
    printer_literal(printer, "\"");
}

void printer_add_to_string(struct printer *printer, const char *piece)
{
    put_text(printer, piece);
}

void printer_close_string(struct printer *printer)
{
    put(printer, '"');
}

int printer_capture(struct arena *arena, printer_body *body, const void *context,
                    ProtobufCBinaryData *out, struct berth_error *err)
{
    struct printer printer;
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);

    if (stream == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
    printer_start(&printer, stream, PB_JSON_ONE_LINE);
    body(&printer, context);

    const bool is_whole = printer_finish(&printer, NULL) == BERTH_OK;
    uint8_t *copy = fclose(stream) == 0 && is_whole ? arena_try_alloc(arena, size) : NULL;
    if (copy != NULL)
        *out = (ProtobufCBinaryData){size, memcpy(copy, text, size)};
    free(text);
    return copy != NULL ? BERTH_OK : error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
}
