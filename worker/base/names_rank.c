/* Sorts names eight bytes at a time. Comparing them whole would fetch each from memory some twenty
 * times, mostly to pass over a beginning that all of them share. */
#include <endian.h>

#include "base/names.h"

enum {
    FEW = 48,          /* up to here, comparing is quicker */
    DEEPEST_BYTE = 256 /* and from here on, so that the recursion is bounded */
};

struct card {
    uint64_t chunk; /* the name's bytes at the present depth, filled up with zeros */
    const struct name *name;
};

static int compare_cards(const void *left, const void *right)
{
    const struct card *first = left;
    const struct card *second = right;
    if (first->chunk != second->chunk)
        return COMPARE(first->chunk, second->chunk);

    const struct name *a = first->name;
    const struct name *b = second->name;
    const int order = memcmp(a->bytes, b->bytes, a->length < b->length ? a->length : b->length);
    return order != 0 ? order : COMPARE(a->length, b->length);
}

static uint64_t chunk_at(const struct name *name, size_t depth)
{
    uint64_t chunk = 0;

    if (name->length >= depth + sizeof chunk)
        memcpy(&chunk, name->bytes + depth, sizeof chunk);
    else if (name->length > depth)
        memcpy(&chunk, name->bytes + depth, name->length - depth);
    return be64toh(chunk);
}

/* Keeps the order of those that have the same byte there. */
static void sort_by_byte(struct card *cards, struct card *spare, size_t count, int shift)
{
    uint32_t next[UINT8_MAX + 2] = {0};

    for (size_t i = 0; i < count; i++)
        next[(uint8_t)(cards[i].chunk >> shift) + 1]++;
    for (size_t byte = 1; byte <= UINT8_MAX; byte++)
        next[byte] += next[byte - 1];
    for (size_t i = 0; i < count; i++)
        spare[next[(uint8_t)(cards[i].chunk >> shift)]++] = cards[i];
    memcpy(cards, spare, count * sizeof *cards);
}

/* The names are equal before `depth`. */
static void sort(struct card *cards, struct card *spare, size_t count, size_t depth)
{
    uint64_t differing = 0;

    for (size_t i = 0; i < count; i++) {
        cards[i].chunk = chunk_at(cards[i].name, depth);
        differing |= cards[i].chunk ^ cards[0].chunk;
    }
    if (count <= FEW || depth >= DEEPEST_BYTE) {
        qsort(cards, count, sizeof *cards, compare_cards);
        return;
    }
    for (int shift = 0; shift < 64; shift += 8) {
        if ((uint8_t)(differing >> shift) != 0)
            sort_by_byte(cards, spare, count, shift);
    }
    for (size_t first = 0, end = 1; end <= count; end++) {
        if (end < count && cards[end].chunk == cards[first].chunk)
            continue;
        if (end - first > 1)
            sort(cards + first, spare, end - first, depth + sizeof cards->chunk);
        first = end;
    }
}

uint32_t *names_rank(const struct names *names, struct arena *arena)
{
    const size_t count = names->list.count;
    uint32_t *ranks = ARENA_ARRAY(arena, uint32_t, count);
    const struct arena_mark mark = arena_mark(arena);
    struct card *cards = ARENA_ARRAY(arena, struct card, 2 * count);

    for (size_t i = 0; i < count; i++)
        cards[i].name = &names->list.items[i];
    sort(cards, cards + count, count, 0);
    for (uint32_t i = 0; i < count; i++)
        ranks[cards[i].name - names->list.items] = i;
    arena_rewind(arena, mark);
    return ranks;
}
