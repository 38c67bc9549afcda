#include "process/lines.h"

#include "base/text.h"
#include "document/source.h"

enum {
    FILE_LIMIT_MIB = 1
};

int lines_read(struct arena *arena, const char *path, struct lines *out, struct berth_error *err)
{
    struct text text = {.arena = arena};

    TRY(source_read_file(path, FILE_LIMIT_MIB, &text, err));
    *out = (struct lines){text_string(&text)};
    if (strlen(out->rest) != text.length)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: is not text: it has a zero byte", path);
    return BERTH_OK;
}

char *lines_take(struct lines *lines)
{
    char *line = lines->rest;
    if (*line == '\0')
        return NULL;

    char *end = line + strcspn(line, "\r\n");
    lines->rest = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
    lines->number++;
    *end = '\0';
    /* Files that were joined have a mark on a later line too. */
    return text_starts_with(line, UTF8_MARK) ? line + strlen(UTF8_MARK) : line;
}
