/* Times as text. In memory a time is milliseconds since the Unix epoch. */
#ifndef BERTH_BASE_TIMESTAMP_H
#define BERTH_BASE_TIMESTAMP_H

#include <stdbool.h>
#include <stdint.h>

struct timestamp_text {
    char text[48];
};

/* Reads RFC 3339: any offset, any fraction (cut to milliseconds), and "t", "z" or a space. */
bool timestamp_parse(const char *text, int64_t *ms);

/* "2026-01-02T03:04:05.678Z" */
struct timestamp_text timestamp_format(int64_t ms);

#endif
