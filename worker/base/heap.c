#include "base/heap.h"

#include <stdbool.h>

static bool goes_before(const struct heap *heap, size_t a, size_t b)
{
    return heap->compare(heap->items[a], heap->items[b], heap->context) < 0;
}

static void swap(struct heap *heap, size_t a, size_t b)
{
    void *item = heap->items[a];

    heap->items[a] = heap->items[b];
    heap->items[b] = item;
}

static void sift_down(struct heap *heap, size_t at)
{
    for (size_t child = 2 * at + 1; child < heap->count; at = child, child = 2 * at + 1) {
        if (child + 1 < heap->count && goes_before(heap, child + 1, child))
            child++;
        if (!goes_before(heap, child, at))
            return;
        swap(heap, at, child);
    }
}

void heap_push(struct heap *heap, void *item)
{
    VECTOR_PUSH(heap->arena, heap, item);
    for (size_t at = heap->count - 1; at > 0 && goes_before(heap, at, (at - 1) / 2);
         at = (at - 1) / 2)
        swap(heap, at, (at - 1) / 2);
}

void *heap_pop(struct heap *heap)
{
    if (heap->count == 0)
        return NULL;

    void *first = heap->items[0];
    heap->items[0] = heap->items[--heap->count];
    sift_down(heap, 0);
    return first;
}

void heap_repair(struct heap *heap)
{
    for (size_t at = heap->count / 2; at-- > 0;)
        sift_down(heap, at);
}
