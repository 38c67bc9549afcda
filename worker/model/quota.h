/* Arithmetic on a quota tree, one cell at a time. It is Kueue's, and serves every profile.
 *
 * A node keeps part of its total back and shares the rest with its parent. What it uses comes out
 * of the kept part first, and only the excess shows in the parent's usage. */
#ifndef BERTH_MODEL_QUOTA_H
#define BERTH_MODEL_QUOTA_H

#include "base/amount.h"
#include "model/model.h"

enum direction {
    RELEASE = -1,
    CHARGE = 1,
};

/* For good. What may have to be taken back goes through model/undo.h. */
void quota_charge(struct queue *queue, const struct usage *usage, enum direction direction);

static inline int64_t quota_used(const struct queue *node, uint32_t cell)
{
    const __int128 used = node->quotas[cell].used;

    return used > AMOUNT_MAX ? AMOUNT_MAX : (int64_t)used;
}

/* What is left of the part that the node keeps back. */
static inline int64_t quota_spare(const struct queue *node, uint32_t cell)
{
    return amount_max(0, amount_add(node->quotas[cell].kept, -quota_used(node, cell)));
}

/* Whether the node would stay within its own total if it used `more`. */
static inline bool quota_covers(const struct queue *node, uint32_t cell, int64_t more)
{
    return node->quotas[cell].used + more <= node->quotas[cell].total;
}

/* A request that has saturated is larger than any quota, even one that has saturated too. */
static inline bool quota_never_holds(const struct queue *node, uint32_t cell, int64_t amount)
{
    return amount > node->quotas[cell].capacity || amount == AMOUNT_MAX;
}

/* Whether the node borrows in some cell of cells, whose amounts do not matter. */
static inline bool quota_is_over_in(const struct queue *node, const struct usage *cells)
{
    VECTOR_EACH (entry, cells) {
        if (!quota_covers(node, entry->cell, 0))
            return true;
    }
    return false;
}

bool quota_is_over_anywhere(const struct queue *node);

/* What the node can take now; never negative. */
int64_t quota_available(const struct queue *node, uint32_t cell);

/* The node whose limit sets quota_available(), or its capacity if `when_empty`: the root, or one
 * with a borrowing limit. */
const struct queue *quota_limiter(const struct queue *node, uint32_t cell, bool when_empty);

/* The first entry of usage that is more than the queue can take now; NULL if all of it fits. */
const struct cell_amount *quota_first_short(const struct queue *queue, const struct usage *usage);

/* How far away quota would come from. */
struct reach {
    uint32_t level; /* 0 within the queue's own quota, else the height of the cohort that has it */
    bool inner;     /* it is covered below the root */
};

struct reach quota_reach(const struct queue *queue, uint32_t cell, int64_t more);

/* The lowest node, from the queue up, whose own quota covers all of usage; NULL if there is none.
 */
const struct queue *quota_coverer(struct arena *scratch, const struct queue *queue,
                                  const struct usage *usage);

/* A node's dominant share of what its parent can lend, in thousandths, over its weight. */
struct share {
    bool unbounded; /* it borrows at weight 0; value is then not divided */
    double value;
};

struct share quota_share(const struct queue *node);

static inline int share_compare(struct share a, struct share b)
{
    return a.unbounded != b.unbounded ? COMPARE(a.unbounded, b.unbounded)
                                      : COMPARE(a.value, b.value);
}

#endif
