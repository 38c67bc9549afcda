/* What the input may hold. docs/input.md states the same numbers. */
#ifndef BERTH_DOCUMENT_LIMITS_H
#define BERTH_DOCUMENT_LIMITS_H

#include <stdint.h>

#define MIB(count) ((uint64_t)(count) << 20)

enum {
    LIMIT_FILE_MIB = 4096,
    LIMIT_DEPTH = 200,
    /* For one document or item of a List, with its aliases expanded. */
    LIMIT_OBJECT_MIB = 16,
    LIMIT_OBJECT_VALUES = 500000,
    /* What all aliases of a file stand for, taken together. */
    LIMIT_ALIASED_MIB = 1024,
    /* Anchors, and items that wait for their List's kind, in one document. */
    LIMIT_KEPT_MIB = 1024,
    /* For all files together. Objects that are skipped count too. */
    LIMIT_OBJECTS = 5000000,
    LIMIT_SNAPSHOT_MIB = 2048,
};

#endif
