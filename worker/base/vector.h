/* Arrays that grow inside an arena. A zeroed vector is empty. Growing moves the items. */
#ifndef BERTH_BASE_VECTOR_H
#define BERTH_BASE_VECTOR_H

#include <stddef.h>

#include "base/arena.h"

/* The members of a vector, for a struct of its own: `struct path { VECTOR_OF(int); };`. */
#define VECTOR_OF(type) \
    type *items;        \
    size_t count;       \
    size_t capacity

#define VECTOR(type)     \
    struct {             \
        VECTOR_OF(type); \
    }

/* vector is a pointer, and is evaluated more than once. */
#define VECTOR_PUSH(arena, vector, ...)                                                  \
    do {                                                                                 \
        if ((vector)->count == (vector)->capacity)                                       \
            (vector)->items = vector_grow((arena), (vector)->items, &(vector)->capacity, \
                                          sizeof *(vector)->items);                      \
        (vector)->items[(vector)->count] = (__VA_ARGS__);                                \
        (vector)->count++;                                                               \
    } while (0)

/* Points `item` at each element in turn. The vector must not grow meanwhile. */
#define VECTOR_EACH(item, vector)                                            \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): item is being declared */ \
    for (__typeof__((vector)->items) item = (vector)->items;                 \
         (item) != NULL && (item) != (vector)->items + (vector)->count; (item)++)

void *vector_grow(struct arena *arena, const void *items, size_t *capacity, size_t item_size);

#endif
