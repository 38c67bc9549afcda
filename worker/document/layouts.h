/* Finds a map's layout, key by key. Every key of a file comes this way, and nearly all are the one
 * that came last time, so that much is inline. NULL stands for "no layout", and is passed on. */
#ifndef BERTH_DOCUMENT_LAYOUTS_H
#define BERTH_DOCUMENT_LAYOUTS_H

#include <stdbool.h>
#include <string.h>

#include "base/arena.h"
#include "document/layout.h"

/* Ready for use as `(struct layouts){.arena = arena}`. */
struct layouts {
    struct arena *arena;
    size_t count;
    struct layout document; /* whose inner layout documents start from */
};

/* For a length from `size` to twice that. With a constant size it needs no call. */
static inline bool have_same_ends(const char *a, const char *b, size_t length, size_t size)
{
    return memcmp(a, b, size) == 0 && memcmp(a + length - size, b + length - size, size) == 0;
}

__attribute__((always_inline)) static inline bool layout_ends_with(const struct layout *layout,
                                                                   const char *key, size_t length)
{
    const char *last = layout->last_key;

    if (layout->last_key_length != length)
        return false;
    if (length > 32)
        return memcmp(last, key, length) == 0;
    if (length == 1)
        return *last == *key;
    if (length <= 8)
        return length < 4 ? have_same_ends(last, key, length, 2)
                          : have_same_ends(last, key, length, 4);
    return length <= 16 ? have_same_ends(last, key, length, 8)
                        : have_same_ends(last, key, length, 16);
}

/* For layout_extend(): finds the branch with that key, or makes it. */
struct layout *layout_branch(struct layouts *layouts, struct layout *layout, const char *key,
                             size_t length);

static inline struct layout *layout_extend(struct layouts *layouts, struct layout *layout,
                                           const char *key, size_t length)
{
    if (layout == NULL)
        return NULL;
    if (layout->longer != NULL && layout_ends_with(layout->longer, key, length))
        return layout->longer;
    return layout_branch(layouts, layout, key, length);
}

static inline struct layout *layout_inner(struct layouts *layouts, struct layout *outer)
{
    if (outer == NULL)
        return NULL;
    if (outer->inner == NULL)
        outer->inner = ARENA_NEW(layouts->arena, struct layout);
    return outer->inner;
}

#endif
