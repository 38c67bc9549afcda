#include "base/names.h"

#include <string.h>
#include <xxhash.h>

static uint32_t hash_of(const void *bytes, size_t length)
{
    return (uint32_t)XXH3_64bits(bytes, length);
}

/* The slot that holds the name, or the free one where it belongs. */
static uint32_t *slot_of(const struct names *names, const void *bytes, size_t length, uint32_t hash)
{
    const size_t mask = names->slot_count - 1;

    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &names->slots[at];
        if (*slot == 0)
            return slot;

        const struct name *name = &names->list.items[*slot - 1];
        if (name->hash == hash && name->length == length &&
            (length == 0 || memcmp(name->bytes, bytes, length) == 0))
            return slot;
    }
}

static void double_slots(struct names *names)
{
    const size_t slot_count = names->slot_count == 0 ? 16 : names->slot_count * 2;

    names->slots = ARENA_ARRAY(names->arena, uint32_t, slot_count);
    names->slot_count = slot_count;
    for (uint32_t number = 0; number < names->list.count; number++) {
        const struct name *name = &names->list.items[number];

        *slot_of(names, name->bytes, name->length, name->hash) = number + 1;
    }
}

uint32_t names_intern_bytes(struct names *names, const void *bytes, size_t length, bool *added)
{
    BERTH_ASSERT(length < UINT32_MAX);
    if (names->list.count * 2 >= names->slot_count)
        double_slots(names);

    const uint32_t hash = hash_of(bytes, length);
    uint32_t *slot = slot_of(names, bytes, length, hash);
    if (added != NULL)
        *added = *slot == 0;
    if (*slot == 0) {
        const struct name name = {arena_strndup(names->arena, bytes, length), (uint32_t)length,
                                  hash};

        VECTOR_PUSH(names->arena, &names->list, name);
        *slot = (uint32_t)names->list.count;
    }
    return *slot - 1;
}

uint32_t names_intern(struct names *names, const char *name, bool *added)
{
    return names_intern_bytes(names, name, strlen(name), added);
}

uint32_t names_find_bytes(const struct names *names, const void *bytes, size_t length)
{
    if (names->slot_count == 0)
        return NO_NAME;

    const uint32_t slot = *slot_of(names, bytes, length, hash_of(bytes, length));
    return slot == 0 ? NO_NAME : slot - 1;
}

uint32_t names_find(const struct names *names, const char *name)
{
    return names_find_bytes(names, name, strlen(name));
}
