/* Errors are for bad input and broken machinery; assertions are for our own mistakes. */
#ifndef BERTH_BASE_ERROR_H
#define BERTH_BASE_ERROR_H

#include <berth/error.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Fills err, which may be NULL, and yields status: `return error_set(err, ...)`. A macro, so that
 * compilers and analysers see that the result is not BERTH_OK; status is evaluated twice. */
#define error_set(err, status, ...) (error_format((err), (status), __VA_ARGS__), (status))
void error_format(struct berth_error *err, int status, const char *format, ...) PRINTF_LIKE(3);

/* Puts "CONTEXT: " before the message of an error that is already set. */
void error_prefix(struct berth_error *err, const char *format, ...) PRINTF_LIKE(2);

/* Returns from the calling function if a call fails. For functions with nothing to clean up. */
#define TRY(call)                        \
    do {                                 \
        const int tried_status = (call); \
        if (tried_status != BERTH_OK)    \
            return tried_status;         \
    } while (0)

/* Stays on in release builds. */
#define BERTH_ASSERT(condition) \
    ((condition) ? (void)0 : error_abort(__FILE__, __LINE__, "assertion failed: " #condition))
_Noreturn void error_abort(const char *file, int line, const char *what);

#endif
