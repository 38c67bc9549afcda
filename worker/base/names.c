#include "base/names.h"

#include <string.h>

#define XXH_INLINE_ALL /* most names are so short that the call would cost more than the hash */
#include <xxhash.h>

enum {
    FEWEST_SLOTS = 16
};

static uint32_t hash_of(const void *bytes, size_t length)
{
    return (uint32_t)XXH3_64bits(bytes, length);
}

/* A slot has a number plus 1 in its low bits, and the name's hash in those that are left. So a
 * search passes over other names without fetching them. */
static uint32_t slot_for(const struct names *names, uint32_t number, uint32_t hash)
{
    return (hash & ~(uint32_t)(names->slot_count - 1)) | (number + 1);
}

/* NO_NAME for a free slot. */
static uint32_t number_in(const struct names *names, uint32_t slot)
{
    return (slot & (uint32_t)(names->slot_count - 1)) - 1;
}

/* The slot that holds the name, or the free one where it belongs. */
static uint32_t *slot_of(const struct names *names, const void *bytes, size_t length, uint32_t hash)
{
    const size_t mask = names->slot_count - 1;

    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &names->slots[at];
        if (*slot == 0)
            return slot;
        if ((*slot ^ hash) > mask)
            continue;

        const struct name *name = &names->list.items[number_in(names, *slot)];
        if (name->length == length && (length == 0 || memcmp(name->bytes, bytes, length) == 0))
            return slot;
    }
}

static void spread_over(struct names *names, size_t slot_count)
{
    const size_t mask = slot_count - 1;

    names->slots = ARENA_ARRAY(names->arena, uint32_t, slot_count);
    names->slot_count = slot_count;
    for (uint32_t number = 0; number < names->list.count; number++) {
        const uint32_t hash = names->list.items[number].hash;
        size_t at = hash & mask;

        while (names->slots[at] != 0)
            at = (at + 1) & mask;
        names->slots[at] = slot_for(names, number, hash);
    }
}

void names_reserve(struct names *names, size_t count)
{
    size_t slot_count = FEWEST_SLOTS;

    BERTH_ASSERT(names->list.count == 0);
    while (slot_count <= 2 * count)
        slot_count *= 2;
    names->list.items = ARENA_ARRAY(names->arena, struct name, count);
    names->list.capacity = count;
    spread_over(names, slot_count);
}

uint32_t names_intern_bytes(struct names *names, const void *bytes, size_t length, bool *added)
{
    BERTH_ASSERT(length < UINT32_MAX);
    if (names->list.count * 2 >= names->slot_count)
        spread_over(names, names->slot_count == 0 ? FEWEST_SLOTS : names->slot_count * 2);

    const uint32_t hash = hash_of(bytes, length);
    uint32_t *slot = slot_of(names, bytes, length, hash);
    if (added != NULL)
        *added = *slot == 0;
    if (*slot == 0) {
        const struct name name = {arena_strndup(names->arena, bytes, length), (uint32_t)length,
                                  hash};

        VECTOR_PUSH(names->arena, &names->list, name);
        *slot = slot_for(names, (uint32_t)names->list.count - 1, hash);
    }
    return number_in(names, *slot);
}

uint32_t names_intern(struct names *names, const char *name, bool *added)
{
    return names_intern_bytes(names, name, strlen(name), added);
}

uint32_t names_find_bytes(const struct names *names, const void *bytes, size_t length)
{
    if (names->slot_count == 0)
        return NO_NAME;

    return number_in(names, *slot_of(names, bytes, length, hash_of(bytes, length)));
}

uint32_t names_find(const struct names *names, const char *name)
{
    return names_find_bytes(names, name, strlen(name));
}
