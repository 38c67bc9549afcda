#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"

void error_format(struct berth_error *err, int status, const char *format, ...)
{
    if (err == NULL)
        return;

    /* An argument may be the old message. */
    char message[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    /* A long message may have been cut in the middle of a character. */
    const size_t length = utf8_valid_prefix(message, strlen(message));
    memcpy(err->message, message, length);
    err->message[length] = '\0';
    err->status = status;
}

void error_prefix(struct berth_error *err, const char *format, ...)
{
    if (err == NULL)
        return;

    char context[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);

    const int length = (int)utf8_valid_prefix(context, strlen(context));
    error_format(err, err->status, "%.*s: %s", length, context, err->message);
}

void error_abort(const char *file, int line, const char *what)
{
    struct berth_error err;

    error_format(&err, BERTH_INTERNAL, "%s:%d: %s", file, line, what);
    if (log_is_json())
        log_printable("error", "berth", err.message);
    else
        fprintf(stderr, "berth: %s\n", err.message);
    abort();
}
