/* A tree as one run of bytes, about the size of its compact JSON, for values that must outlive the
 * object that they were read in. */
#ifndef BERTH_DOCUMENT_PACKED_H
#define BERTH_DOCUMENT_PACKED_H

#include "document/value.h"

struct packed {
    const char *bytes;
    size_t size;
    uint32_t values;
    uint32_t height; /* 0 for a scalar */
};

/* Leaves out the value's own key. */
struct packed value_pack(struct arena *arena, const struct value *value);

/* A new tree, whose strings are those in the packed bytes. */
struct value value_unpack(struct arena *arena, const struct packed *packed);

#endif
