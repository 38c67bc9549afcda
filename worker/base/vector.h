/* Arrays that grow inside an arena. A zeroed vector is empty. Growing moves the items. */
#ifndef BERTH_BASE_VECTOR_H
#define BERTH_BASE_VECTOR_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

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

/* Gives an empty vector room for that many elements, so that it leaves no smaller copies behind. */
#define VECTOR_RESERVE(arena, vector, room)                                                  \
    do {                                                                                     \
        (vector)->capacity = (room);                                                         \
        (vector)->items = arena_alloc((arena), (vector)->capacity, sizeof *(vector)->items); \
    } while (0)

/* Moves a vector that has grown in a scratch arena to one that lasts, with no room to spare. */
#define VECTOR_KEEP(arena, vector)                                                           \
    do {                                                                                     \
        (vector)->capacity = (vector)->count;                                                \
        (vector)->items =                                                                    \
            arena_copy((arena), (vector)->items, (vector)->count * sizeof *(vector)->items); \
    } while (0)

/* Puts an element at position `at`, and moves those from there on up by one. */
#define VECTOR_INSERT(arena, vector, at, ...)                            \
    do {                                                                 \
        VECTOR_PUSH(arena, vector, __VA_ARGS__);                         \
        memmove((vector)->items + (at) + 1, (vector)->items + (at),      \
                ((vector)->count - 1 - (at)) * sizeof *(vector)->items); \
        (vector)->items[at] = (__VA_ARGS__);                             \
    } while (0)

/* Keeps the order of the rest. */
#define VECTOR_REMOVE(vector, at)                                    \
    do {                                                             \
        (vector)->count--;                                           \
        memmove((vector)->items + (at), (vector)->items + (at) + 1,  \
                ((vector)->count - (at)) * sizeof *(vector)->items); \
    } while (0)

/* compare gets pointers to two elements, and then context. */
#define VECTOR_SORT(vector, compare, context)                                             \
    do {                                                                                  \
        if ((vector)->count > 1)                                                          \
            qsort_r((vector)->items, (vector)->count, sizeof *(vector)->items, (compare), \
                    (context));                                                           \
    } while (0)

/* For comparison functions: below, at or above 0 as a is below, at or above b. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Points `item` at each element in turn. The vector must not grow meanwhile. */
#define VECTOR_EACH(item, vector)                                            \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): item is being declared */ \
    for (__typeof__((vector)->items[0]) *item = (vector)->items;             \
         (item) != NULL && (item) != (vector)->items + (vector)->count; (item)++)

void *vector_grow(struct arena *arena, const void *items, size_t *capacity, size_t item_size);

#endif
