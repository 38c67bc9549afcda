/* The lines of a file of tokens or settings, however an editor saved it. No error quotes one. */
#ifndef BERTH_PROCESS_LINES_H
#define BERTH_PROCESS_LINES_H

#include "base/arena.h"
#include "base/error.h"

/* Goes through a text, which it cuts up. */
struct lines {
    char *rest;
    size_t number; /* of the last line that was taken */
};

/* The file is UTF-8 or UTF-16, of at most 1 MiB. */
int lines_read(struct arena *arena, const char *path, struct lines *out, struct berth_error *err);

/* The next line, without a byte-order mark or its LF, CRLF or CR. NULL after the last. */
char *lines_take(struct lines *lines);

#endif
