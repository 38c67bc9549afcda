#include "base/vector.h"

#include <string.h>

void *vector_grow(struct arena *arena, const void *items, size_t *capacity, size_t item_size)
{
    const size_t larger = *capacity == 0 ? 4 : *capacity * 2;
    void *moved = arena_alloc(arena, larger, item_size);

    if (*capacity > 0)
        memcpy(moved, items, *capacity * item_size);
    *capacity = larger;
    return moved;
}
