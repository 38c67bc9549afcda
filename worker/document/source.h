/* A file's text as UTF-8, a window at a time. */
#ifndef BERTH_DOCUMENT_SOURCE_H
#define BERTH_DOCUMENT_SOURCE_H

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/text.h"

enum {
    SOURCE_WINDOW = 256 * 1024
};

struct source {
    const char *name;
    char *at; /* the unread part of the window; a parser moves `at` and `line` */
    char *end;
    uint32_t line;
    bool ended; /* nothing follows the window */

    FILE *stream;
    char *window;
    uint64_t size; /* read from the stream so far */
    iconv_t from_utf16;
    char *utf16; /* bytes that await conversion; NULL if the file is UTF-8 */
    size_t utf16_size;
};

/* Reads the first window. The stream stays the caller's. Call
 * source_close() whatever this returns, and also if the arena's guard is taken. */
int source_open(struct source *source, struct arena *arena, const char *name, FILE *stream,
                struct berth_error *err);
void source_close(struct source *source);

/* Keeps what is unread, and adds to it if the file has more. */
int source_fill(struct source *source, struct berth_error *err);

/* Passes over a byte-order mark, if one is next. Files that were joined have them anywhere. */
int source_skip_mark(struct source *source, struct berth_error *err);

/* Moves `at` forward, and counts the lines on the way. */
void source_advance(struct source *source, const char *to);

/* Passes over blank lines. *next is the first byte after any indentation, or EOF. */
int source_peek(struct source *source, int *next, struct berth_error *err);

/* Adds the whole of a file to the text, with any byte-order mark of UTF-8. */
int source_read_file(const char *path, int limit_mib, struct text *text, struct berth_error *err);

/* Sets BERTH_INVALID_ARGUMENT with "NAME:LINE: message", and yields that status. */
#define source_error(source, line, err, ...)                   \
    (error_format((err), BERTH_INVALID_ARGUMENT, __VA_ARGS__), \
     error_prefix((err), "%s:%u", (source)->name, (unsigned)(line)), BERTH_INVALID_ARGUMENT)

#endif
