#include "status_line.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* From the cursor, which is left at the start of the line. */
#define ERASE_LINE "\x1b[K"

static bool is_shown;

void status_line_show(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    fputs(ERASE_LINE, stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\r', stderr);
    is_shown = true;

    /* It waits in stdout's buffer, and so clears the line just before the next result. */
    if (isatty(STDOUT_FILENO))
        fputs(ERASE_LINE, stdout);
}

void status_line_erase(void)
{
    if (is_shown)
        fputs(ERASE_LINE, stderr);
    is_shown = false;
}
