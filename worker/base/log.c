#include "base/log.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/timestamp.h"

void log_line(const char *level, const char *component, const char *format, ...)
{
    struct arena arena = {0};
    struct text line = {.arena = &arena};
    va_list arguments;

    text_printf(&line, "%s %-5s %s: ", timestamp_format(clock_wall_ms()).text, level, component);
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s\n", text_printable(&arena, text_string(&line)));
    arena_free(&arena);
}
