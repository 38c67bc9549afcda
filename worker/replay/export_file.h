/* The records of an export, in their file: docs/export.md has the format. */
#ifndef BERTH_REPLAY_EXPORT_FILE_H
#define BERTH_REPLAY_EXPORT_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "wire/service.h"

/* Ready for use with the first two set. The stream stays the caller's. */
struct export_file {
    FILE *stream;
    const char *name;

    /* Of what has been read or written so far. */
    uint64_t offset;
    uint64_t checksum;
    uint64_t last_sequence;
};

/* Whether it is a regular file that begins as an export does. */
bool export_file_is_at(const char *path);

/* The first record is preceded by the file's first line. */
int export_file_write(struct export_file *file, struct arena *arena, const pb_export_record *record,
                      struct berth_error *err);

/* Goes back to the first record. The stream must be able to. */
int export_file_rewind(struct export_file *file, struct berth_error *err);

/* Fails with BERTH_INVALID_ARGUMENT, and the place, if the file is cut short or altered. */
int export_file_read(struct export_file *file, struct arena *arena, pb_export_record **out,
                     struct berth_error *err);

/* Reads it all, and fails likewise unless it is a head, entries in order and a tail. So nothing is
 * done with a file that would turn out to be bad. */
int export_file_check(struct export_file *file, struct berth_error *err);

#endif
