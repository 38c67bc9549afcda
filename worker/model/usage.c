#include "model/usage.h"

#include <string.h>

#include "base/amount.h"

struct cell_amount *usage_entry(struct arena *arena, struct usage *usage, uint32_t cell)
{
    size_t at = usage->count;

    while (at > 0 && usage->items[at - 1].cell > cell)
        at--;
    if (at > 0 && usage->items[at - 1].cell == cell)
        return &usage->items[at - 1];

    VECTOR_INSERT(arena, usage, at, (struct cell_amount){.cell = cell});
    return &usage->items[at];
}

void usage_add(struct arena *arena, struct usage *usage, uint32_t cell, int64_t amount)
{
    struct cell_amount *entry = usage_entry(arena, usage, cell);

    entry->amount = amount_add(entry->amount, amount);
}

struct usage usage_copy(struct arena *arena, const struct usage *usage)
{
    return (struct usage){
        .items = arena_copy(arena, usage->items, usage->count * sizeof *usage->items),
        .count = usage->count,
        .capacity = usage->count,
    };
}
