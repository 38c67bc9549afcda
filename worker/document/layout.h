/* The keys of a map, in their order. Most maps of a large file have one of a few layouts, and what
 * is known of a layout need not be found out again for each of them.
 *
 * Two maps with the same layout have the same keys. These are plain ASCII and distinct, and none is
 * a merge. A map with other keys has no layout, and nor has one past the limits in layouts.c. */
#ifndef BERTH_DOCUMENT_LAYOUT_H
#define BERTH_DOCUMENT_LAYOUT_H

#include <stddef.h>
#include <stdint.h>

enum {
    LAYOUT_BUCKETS = 128
};

struct layout {
    /* These never change, so any thread may read them. */
    const char *last_key;
    uint32_t last_key_length;
    uint32_t count;
    const struct layout *shorter;     /* without the last key */
    uint8_t first_in[LAYOUT_BUCKETS]; /* the position, from 1, of a bucket's first key; or 0 */

    /* Layouts form a tree that follows the documents' own, so that each has few branches. */
    struct layout *longer;
    struct layout *sibling;
    struct layout *inner; /* the empty one from which maps under the last key start */
};

static inline size_t layout_bucket(const char *key)
{
    const size_t first = (uint8_t)key[0];

    return first == 0 ? 0 : (first * 11 + (uint8_t)key[1]) % LAYOUT_BUCKETS;
}

#endif
