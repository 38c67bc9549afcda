/* The fuzz targets. Each takes any bytes, and aborts if berth breaks a promise on them.
 * scripts/fuzz searches for such bytes; the unit tests replay those that are kept in inputs/. */
#ifndef BERTH_TESTS_FUZZ_TARGETS_H
#define BERTH_TESTS_FUZZ_TARGETS_H

#include <stddef.h>

enum {
    FUZZ_ARENA_LIMIT = 64 << 20 /* bytes */
};

void fuzz_quantity(const char *bytes, size_t size);
void fuzz_manifest(const char *bytes, size_t size);
void fuzz_codec(const char *bytes, size_t size);
void fuzz_snapshot(const char *bytes, size_t size);

#endif
