#include "document/source.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "document/limits.h"

static int check_size(const struct source *source, uint64_t size, struct berth_error *err)
{
    if (size > MIB(LIMIT_FILE_MIB))
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: is larger than the limit of %d MiB",
                         source->name, LIMIT_FILE_MIB);
    return BERTH_OK;
}

/* Fills the buffer, of which *used bytes are taken, up to the size of a window. */
static int read_into(struct source *source, char *buffer, size_t *used, struct berth_error *err)
{
    const size_t size = fread(buffer + *used, 1, SOURCE_WINDOW - *used, source->stream);

    if (ferror(source->stream))
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: %s", source->name, strerror(errno));
    *used += size;
    source->size += size;
    return check_size(source, source->size, err);
}

static int fill_from_utf16(struct source *source, struct berth_error *err)
{
    TRY(read_into(source, source->utf16, &source->utf16_size, err));

    char *unconverted = source->utf16;
    size_t room = (size_t)(source->window + SOURCE_WINDOW - source->end);
    const size_t result =
        iconv(source->from_utf16, &unconverted, &source->utf16_size, &source->end, &room);
    if (result == (size_t)-1 && (errno == EILSEQ || (errno == EINVAL && feof(source->stream)))) {
        source_advance(source, source->end);
        return source_error(source, source->line, err, "broken UTF-16");
    }
    memmove(source->utf16, unconverted, source->utf16_size);
    source->ended = feof(source->stream) && source->utf16_size == 0;
    return BERTH_OK;
}

int source_fill(struct source *source, struct berth_error *err)
{
    size_t used = (size_t)(source->end - source->at);

    if (source->ended)
        return BERTH_OK;
    source->at = memmove(source->window, source->at, used);
    source->end = source->at + used;
    if (source->utf16 != NULL)
        return fill_from_utf16(source, err);

    TRY(read_into(source, source->window, &used, err));
    source->end = source->at + used;
    source->ended = feof(source->stream);
    return BERTH_OK;
}

static bool starts_with(const struct source *source, const char *bytes)
{
    const size_t size = strlen(bytes);

    return (size_t)(source->end - source->at) >= size && memcmp(source->at, bytes, size) == 0;
}

/* Takes back the first window, which was read as if it were UTF-8. */
static int switch_to_utf16(struct source *source, struct arena *arena, struct berth_error *err)
{
    char *copy = arena_copy(arena, source->window, SOURCE_WINDOW);

    source->from_utf16 = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)source->from_utf16 == -1)
        return error_set(err, BERTH_INTERNAL, "%s: cannot convert UTF-16: %s", source->name,
                         strerror(errno));
    source->utf16 = copy;
    source->utf16_size = (size_t)(source->end - source->at);
    source->end = source->at;
    return fill_from_utf16(source, err);
}

int source_open(struct source *source, struct arena *arena, const char *name, FILE *stream,
                struct berth_error *err)
{
    struct stat file;

    *source = (struct source){.name = name, .stream = stream, .line = 1};
    if (fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode))
        TRY(check_size(source, (uint64_t)file.st_size, err));

    source->window = arena_alloc(arena, SOURCE_WINDOW, 1);
    source->at = source->end = source->window;
    TRY(source_fill(source, err));
    if (starts_with(source, "\xFF\xFE") || starts_with(source, "\xFE\xFF"))
        return switch_to_utf16(source, arena, err);
    return BERTH_OK;
}

int source_skip_mark(struct source *source, struct berth_error *err)
{
    if ((size_t)(source->end - source->at) <= strlen(UTF8_MARK))
        TRY(source_fill(source, err));
    if (starts_with(source, UTF8_MARK))
        source->at += strlen(UTF8_MARK);
    return BERTH_OK;
}

void source_close(struct source *source)
{
    if (source->utf16 != NULL)
        iconv_close(source->from_utf16);
}

void source_advance(struct source *source, const char *to)
{
    const size_t size = (size_t)(to - source->at);

    for (const char *at = source->at; (at = memchr(at, '\n', (size_t)(to - at))) != NULL; at++)
        source->line++;
    source->at += size;
}

int source_peek(struct source *source, int *next, struct berth_error *err)
{
    for (;;) {
        const char *at = source->at;

        for (; at < source->end && *at != '\0' && strchr(" \t\r\n", *at) != NULL; at++) {
            if (*at == '\n')
                source_advance(source, at + 1);
        }
        if (at < source->end || source->ended) {
            *next = at < source->end ? (unsigned char)*at : EOF;
            return BERTH_OK;
        }
        if (source->end - source->at > SOURCE_WINDOW / 2)
            source->at = source->end; /* too long for indentation, and the window needs room */
        TRY(source_fill(source, err));
    }
}

static int read_rest(struct source *source, int limit_mib, struct text *text,
                     struct berth_error *err)
{
    for (;;) {
        text_add_bytes(text, source->at, (size_t)(source->end - source->at));
        source_advance(source, source->end);
        if (text->length > MIB(limit_mib))
            return error_set(err, BERTH_INVALID_ARGUMENT, "%s: larger than the limit of %d MiB",
                             source->name, limit_mib);
        if (source->ended)
            return BERTH_OK;
        TRY(source_fill(source, err));
    }
}

int source_read_file(const char *path, int limit_mib, struct text *text, struct berth_error *err)
{
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: %s", path, strerror(errno));

    struct source source;
    int status = source_open(&source, text->arena, path, file, err);
    if (status == BERTH_OK)
        status = read_rest(&source, limit_mib, text, err);
    source_close(&source);
    fclose(file);
    return status;
}
