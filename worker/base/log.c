#include "base/log.h"

#include <limits.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"

static bool is_json;

void log_use_json(void)
{
    is_json = true;
}

bool log_is_json(void)
{
    return is_json;
}

/* A pipe takes this much in one piece, so the lines of processes that share one do not mix. */
struct json_line {
    char bytes[PIPE_BUF];
    size_t length;
};

/* Adds key and value, after the punctuation `before`. A value that does not fit is cut short
 * between two characters, with room left to close the object. */
static void add_member(struct json_line *line, char before, const char *key, const char *value)
{
    enum {
        RESERVE = 64
    };

    line->length += (size_t)sprintf(line->bytes + line->length, "%c\"%s\":\"", before, key);

    const size_t start = line->length;
    for (; *value != '\0' && line->length < sizeof line->bytes - RESERVE; value++) {
        if (*value == '"' || *value == '\\')
            line->bytes[line->length++] = '\\';
        line->bytes[line->length++] = *value;
    }
    line->length = start + utf8_valid_prefix(line->bytes + start, line->length - start);
    line->bytes[line->length++] = '"';
}

void log_printable(const char *level, const char *component, const char *message)
{
    const int64_t now_ms = clock_wall_ms();

    if (!is_json) {
        fprintf(stderr, "%s %-5s %s: %s\n", timestamp_format(now_ms).text, level, component,
                message);
        return;
    }

    struct json_line line = {0};
    add_member(&line, '{', "time", timestamp_format(now_ms).text);
    add_member(&line, ',', "level", level);
    add_member(&line, ',', "component", component);
    add_member(&line, ',', "message", message);
    fprintf(stderr, "%s}\n", line.bytes);
}

void log_line(const char *level, const char *component, const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;

    va_start(arguments, format);
    const char *message = text_printable_format(&arena, format, arguments);
    va_end(arguments);
    log_printable(level, text_printable(&arena, component), message);
    arena_free(&arena);
}
