/* A binary heap of pointers. Unlike qsort(), it gives the same result on every machine even if the
 * order is not transitive, or changes while items wait. */
#ifndef BERTH_BASE_HEAP_H
#define BERTH_BASE_HEAP_H

#include "base/vector.h"

/* Ready for use with the first three fields set. */
struct heap {
    struct arena *arena;
    int (*compare)(const void *a, const void *b, void *context); /* negative if a comes out first */
    void *context;
    VECTOR_OF(void *);
};

void heap_push(struct heap *heap, void *item);

/* NULL if it is empty. */
void *heap_pop(struct heap *heap);

/* For when the order of waiting items has changed. */
void heap_repair(struct heap *heap);

#endif
