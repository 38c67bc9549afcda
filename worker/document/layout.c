#include "document/layout.h"

#include <string.h>

#include "base/text.h"
#include "document/members.h"

/* Where keys are data, as in the labels of a node, layouts would not repeat. */
enum {
    MOST_LAYOUTS = 8192,
    MOST_BRANCHES = 32,
    MOST_KEYS = 64,
    LONGEST_KEY = 128,
};

enum {
    SHORT_KEY = 32
};

struct layout *layout_inner(struct layouts *layouts, struct layout *outer)
{
    if (outer == NULL)
        return NULL;
    if (outer->inner == NULL)
        outer->inner = ARENA_NEW(layouts->arena, struct layout);
    return outer->inner;
}

/* For a length from `size` to twice that. With a constant size it needs no call. */
static inline bool have_same_ends(const char *a, const char *b, size_t length, size_t size)
{
    return memcmp(a, b, size) == 0 && memcmp(a + length - size, b + length - size, size) == 0;
}

__attribute__((always_inline)) static inline bool ends_with(const struct layout *layout,
                                                            const char *key, size_t length)
{
    const char *last = layout->last_key;

    if (layout->last_key_length != length)
        return false;
    if (length > SHORT_KEY)
        return memcmp(last, key, length) == 0;
    if (length == 1)
        return *last == *key;
    if (length <= 8)
        return length < 4 ? have_same_ends(last, key, length, 2)
                          : have_same_ends(last, key, length, 4);
    return length <= 16 ? have_same_ends(last, key, length, 8)
                        : have_same_ends(last, key, length, 16);
}

static bool may_add(const struct layout *layout, const char *key, size_t length)
{
    if (layout->count == MOST_KEYS || length == 0 || length > LONGEST_KEY ||
        key[0] == merge_key[0] || !is_plain_ascii(key, length))
        return false;
    for (; layout->count > 0; layout = layout->shorter) {
        if (ends_with(layout, key, length))
            return false;
    }
    return true;
}

static struct layout *new_layout(struct layouts *layouts, const struct layout *shorter,
                                 const char *key, size_t length)
{
    struct layout *layout = ARENA_NEW(layouts->arena, struct layout);

    layout->last_key = arena_strndup(layouts->arena, key, length);
    layout->last_key_length = (uint32_t)length;
    layout->count = shorter->count + 1;
    layout->shorter = shorter;
    memcpy(layout->first_in, shorter->first_in, sizeof layout->first_in);

    uint8_t *first = &layout->first_in[layout_bucket(layout->last_key)];
    if (*first == 0)
        *first = (uint8_t)layout->count;
    layouts->count++;
    return layout;
}

/* Moves it to the front, as like objects come in runs. */
__attribute__((noinline)) static struct layout *
find_branch(struct layouts *layouts, struct layout *layout, const char *key, size_t length)
{
    struct layout **branch = &layout->longer;
    size_t branches = 0;
    for (; *branch != NULL; branch = &(*branch)->sibling, branches++) {
        struct layout *found = *branch;

        if (ends_with(found, key, length)) {
            *branch = found->sibling;
            found->sibling = layout->longer;
            return layout->longer = found;
        }
    }
    if (branches < MOST_BRANCHES && layouts->count < MOST_LAYOUTS && may_add(layout, key, length))
        *branch = new_layout(layouts, layout, key, length);
    return *branch;
}

struct layout *layout_extend(struct layouts *layouts, struct layout *layout, const char *key,
                             size_t length)
{
    if (layout == NULL)
        return NULL;
    if (layout->longer != NULL && length <= SHORT_KEY && ends_with(layout->longer, key, length))
        return layout->longer;
    return find_branch(layouts, layout, key, length);
}
