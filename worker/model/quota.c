#include "model/quota.h"

static __int128 excess_of(const struct quota *quota)
{
    return quota->used > quota->kept ? quota->used - quota->kept : 0;
}

void quota_charge(struct queue *queue, const struct usage *usage, enum direction direction)
{
    VECTOR_EACH (entry, usage) {
        __int128 change = direction == CHARGE ? entry->amount : -entry->amount;

        for (struct queue *node = queue; node != NULL && change != 0; node = node->parent) {
            struct quota *quota = &node->quotas[entry->cell];
            const __int128 excess_before = excess_of(quota);

            quota->used += change;
            change = excess_of(quota) - excess_before;
        }
    }
}

bool quota_is_over_anywhere(const struct queue *node)
{
    for (uint32_t cell = 0; cell < node->tree->cells.count; cell++) {
        if (!quota_covers(node, cell, 0))
            return true;
    }
    return false;
}

/* Negative where a node is past a limit, which then counts against those below it. */
static int64_t free_at(const struct queue *node, uint32_t cell)
{
    const struct quota *quota = &node->quotas[cell];
    const int64_t used = quota_used(node, cell);

    if (node->parent == NULL)
        return amount_add(quota->total, -used);
    return amount_min(amount_add(quota->ceiling, -used),
                      amount_add(quota_spare(node, cell), free_at(node->parent, cell)));
}

int64_t quota_available(const struct queue *node, uint32_t cell)
{
    return amount_max(0, free_at(node, cell));
}

const struct queue *quota_limiter(const struct queue *node, uint32_t cell, bool when_empty)
{
    for (; node->parent != NULL; node = node->parent) {
        const struct quota *quota = &node->quotas[cell];
        const bool at_ceiling =
            when_empty ? quota->capacity == quota->ceiling
                       : free_at(node, cell) == amount_add(quota->ceiling, -quota_used(node, cell));

        if (at_ceiling && quota->ceiling != AMOUNT_MAX)
            break;
    }
    return node;
}

const struct cell_amount *quota_first_short(const struct queue *queue, const struct usage *usage)
{
    VECTOR_EACH (entry, usage) {
        if (entry->amount > quota_available(queue, entry->cell))
            return entry;
    }
    return NULL;
}

struct reach quota_reach(const struct queue *queue, uint32_t cell, int64_t more)
{
    const struct queue *node = queue;

    while (node->parent != NULL && !quota_covers(node, cell, more)) {
        more -= quota_spare(node, cell);
        node = node->parent;
    }
    return (struct reach){.level = node->height, .inner = node->parent != NULL};
}

const struct queue *quota_coverer(struct arena *scratch, const struct queue *queue,
                                  const struct usage *usage)
{
    struct usage rest = usage_copy(scratch, usage);

    for (const struct queue *node = queue; node != NULL; node = node->parent) {
        bool covers = true;

        VECTOR_EACH (entry, &rest) {
            covers &= quota_covers(node, entry->cell, entry->amount);
            entry->amount = amount_max(0, entry->amount - quota_spare(node, entry->cell));
        }
        if (covers)
            return node;
    }
    return NULL;
}

/* Shares are compared exactly, so the order of these operations is part of the result. */
static double dominant_ratio(const struct queue *node)
{
    const struct tree *tree = node->tree;
    double largest = 0;

    for (size_t at = 0; at < tree->cells.count;) {
        const uint32_t resource = tree->cells.items[tree->cells_by_resource[at]].resource;
        int64_t borrowed = 0;
        int64_t lendable = 0;

        for (; at < tree->cells.count; at++) {
            const uint32_t cell = tree->cells_by_resource[at];

            if (tree->cells.items[cell].resource != resource)
                break;
            borrowed = amount_add(borrowed,
                                  amount_max(0, quota_used(node, cell) - node->quotas[cell].total));
            lendable = amount_add(lendable, node->parent->quotas[cell].capacity);
        }

        const double ratio = lendable > 0 ? (double)borrowed * 1000.0 / (double)lendable : 0;
        if (ratio > largest)
            largest = ratio;
    }
    return largest;
}

struct share quota_share(const struct queue *node)
{
    const double ratio = node->parent != NULL ? dominant_ratio(node) : 0;

    if (ratio == 0)
        return (struct share){0};
    if (node->weight == 0)
        return (struct share){.unbounded = true, .value = ratio};
    return (struct share){.value = ratio / node->weight};
}
