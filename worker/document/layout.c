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

struct layout *layout_inner(struct layouts *layouts, struct layout *outer)
{
    if (outer == NULL)
        return NULL;
    if (outer->inner == NULL)
        outer->inner = ARENA_NEW(layouts->arena, struct layout);
    return outer->inner;
}

/* Most keys are so short that comparing their two ends is all, and needs no call. */
static inline bool ends_with(const struct layout *layout, const char *key, size_t length)
{
    const char *last = layout->last_key;

    if (layout->last_key_length != length)
        return false;
    if (length >= 4 && length <= 8)
        return memcmp(last, key, 4) == 0 && memcmp(last + length - 4, key + length - 4, 4) == 0;
    if (length > 8 && length <= 16)
        return memcmp(last, key, 8) == 0 && memcmp(last + length - 8, key + length - 8, 8) == 0;
    return memcmp(last, key, length) == 0;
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

__attribute__((noinline)) static struct layout *
branch_off(struct layouts *layouts, struct layout *layout, const char *key, size_t length)
{
    struct layout **branch = &layout->longer;
    size_t branches = 0;
    for (; *branch != NULL; branch = &(*branch)->sibling)
        branches++;
    if (branches < MOST_BRANCHES && layouts->count < MOST_LAYOUTS && may_add(layout, key, length))
        *branch = new_layout(layouts, layout, key, length);
    return *branch;
}

struct layout *layout_extend(struct layouts *layouts, struct layout *layout, const char *key,
                             size_t length)
{
    if (layout == NULL)
        return NULL;
    for (struct layout *branch = layout->longer; branch != NULL; branch = branch->sibling) {
        if (ends_with(branch, key, length))
            return branch;
    }
    return branch_off(layouts, layout, key, length);
}
