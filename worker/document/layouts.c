#include "document/layouts.h"

#include "base/text.h"
#include "document/members.h"

/* Where keys are data, as in the labels of a node, layouts would not repeat. */
enum {
    MOST_LAYOUTS = 8192,
    MOST_BRANCHES = 32,
    MOST_KEYS = 64,
    LONGEST_KEY = 128,
};

static bool may_add(const struct layout *layout, const char *key, size_t length)
{
    if (layout->count == MOST_KEYS || length == 0 || length > LONGEST_KEY ||
        key[0] == merge_key[0] || !is_plain_ascii(key, length))
        return false;
    for (; layout->count > 0; layout = layout->shorter) {
        if (layout_ends_with(layout, key, length))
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

/* A branch that is found moves to the front, as like objects come in runs. */
struct layout *layout_branch(struct layouts *layouts, struct layout *layout, const char *key,
                             size_t length)
{
    struct layout **branch = &layout->longer;
    size_t branches = 0;
    for (; *branch != NULL; branch = &(*branch)->sibling, branches++) {
        struct layout *found = *branch;

        if (layout_ends_with(found, key, length)) {
            *branch = found->sibling;
            found->sibling = layout->longer;
            return layout->longer = found;
        }
    }
    if (branches < MOST_BRANCHES && layouts->count < MOST_LAYOUTS && may_add(layout, key, length))
        *branch = new_layout(layouts, layout, key, length);
    return *branch;
}
