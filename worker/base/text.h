/* Strings that are built piece by piece in an arena, and made safe to show. */
#ifndef BERTH_BASE_TEXT_H
#define BERTH_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#include "base/arena.h"

#define UTF8_MARK "\xEF\xBB\xBF" /* the byte-order mark that some editors write */

/* Ready for use as `(struct text){.arena = arena}`. */
struct text {
    struct arena *arena;
    char *bytes;
    size_t length;
    size_t capacity;
};

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const void *bytes, size_t length);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* What has been built, with a NUL after it. It belongs to the arena. */
char *text_string(struct text *text);

/* A form of string that cannot disturb a terminal or forge a log line: control characters, the
 * marks that reverse the direction of text, and bytes that are not UTF-8 become escapes such as
 * \x1b. Returns string itself if it has none. */
const char *text_printable(struct arena *arena, const char *string);

/* Likewise, of what a format comes to. */
const char *text_printable_format(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Whether the bytes are all ASCII, and none is a NUL. */
bool is_plain_ascii(const char *bytes, size_t length);

/* How many of the bytes, from the start, are well-formed UTF-8. */
size_t utf8_valid_prefix(const char *bytes, size_t length);

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* words is one string, with a space between each two. */
bool words_include(const char *words, const char *word);

/* For messages: "%zu pod%s". */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
