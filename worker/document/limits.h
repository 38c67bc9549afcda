/* What the input may hold. docs/input.md states the same numbers. */
#ifndef BERTH_DOCUMENT_LIMITS_H
#define BERTH_DOCUMENT_LIMITS_H

#include <stddef.h>
#include <stdint.h>

#define MIB(count) ((uint64_t)(count) << 20)

enum {
    LIMIT_FILE_MIB = 4096,
    LIMIT_DEPTH = 200,
    /* For one document or item of a List, with its aliases expanded. */
    LIMIT_OBJECT_MIB = 16,
    LIMIT_OBJECT_VALUES = 500000,
    /* Adding up a pod's requests takes time in the product of these. */
    LIMIT_CONTAINERS = 256,
    LIMIT_RESOURCES = 256, /* in one list of requests, limits or the like */
};

/* The limits that take gigabytes to reach. Tests lower them. */
struct limits {
    int aliased_mib; /* what all aliases of a file stand for, taken together */
    int kept_mib;    /* anchors, and items that wait for their List's kind, in one document */

    /* For all files together. */
    size_t objects;  /* those that are skipped count too */
    size_t replicas; /* of Kueue's Deployments, of other templates, and of Volcano's Jobs: each */
    int snapshot_mib;
};

extern const struct limits standard_limits;

#endif
