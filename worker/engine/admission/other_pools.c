#include "engine/admission/other_pools.h"

#include "engine/shortfall.h"
#include "model/holds.h"
#include "model/sharing.h"

struct holder {
    char *pool;
    int64_t amount;
};

static int compare_holders(const void *left, const void *right, void *unused)
{
    const struct holder *a = left;
    const struct holder *b = right;

    (void)unused;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount) : strcmp(a->pool, b->pool);
}

char **other_pools_holding(const struct session *session, const struct queue *node, uint32_t cell,
                           size_t *count)
{
    VECTOR(struct holder) holders = {0};

    *count = 0;
    if (!node->tree->is_shared)
        return NULL;
    VECTOR_EACH (stake, &session->model->sharing->stakes) {
        if (stake->queue->tree != node->tree || usage_amount(&stake->used, cell) == 0 ||
            queue_meeting_point(stake->queue, node) != node)
            continue;

        /* One pool's stakes are neighbours. */
        if (holders.count == 0 || holders.items[holders.count - 1].pool != stake->pool->pool)
            VECTOR_PUSH(session->arena, &holders, (struct holder){stake->pool->pool});

        struct holder *holder = &holders.items[holders.count - 1];
        holder->amount = amount_add(holder->amount, usage_amount(&stake->used, cell));
    }
    VECTOR_SORT(&holders, compare_holders, NULL);

    char **pools = ARENA_ARRAY(session->arena, char *, holders.count);
    VECTOR_EACH (holder, &holders)
        pools[(*count)++] = holder->pool;
    return pools;
}

enum reason other_pools_exclusion(const struct model *model, const struct queue *queue,
                                  struct text *why)
{
    if (!queue->tree->is_shared)
        return REASON_NONE;

    const pb_shared_view *view = model->sharing->view;
    if (view->stale) {
        if (why != NULL)
            text_add(why, "the pool's snapshot is too old for a grant of shared quota");
        return REASON_POOL_STALE;
    }
    if (view->n_awaited_pools > 0) {
        if (why != NULL) {
            text_add(why,
                     "Redis may have lost grants, so shared quota awaits a later snapshot of ");
            shortfall_name_pools(why, view->awaited_pools, view->n_awaited_pools);
        }
        return REASON_SHARED_QUOTA_CLOSED;
    }
    return REASON_NONE;
}

void other_pools_describe_kept(const struct model *model, const struct tree *tree, uint32_t cell,
                               struct text *why)
{
    if (!tree->is_shared)
        return;
    VECTOR_EACH (claim, &model->sharing->claims) {
        if (claim->claimant == NULL && claim->queue->tree == tree &&
            usage_amount(&claim->usage, cell) > 0 && claim_keeps_room(model->sharing, claim)) {
            text_printf(why, " once room is kept for %s in pool %s", claim->spec->workload,
                        claim->pool->pool);
            return;
        }
    }
    VECTOR_EACH (stake, &model->sharing->shifting) {
        if ((*stake)->queue->tree == tree && usage_amount(&(*stake)->gained, cell) > 0) {
            text_printf(why, " once room is kept for a preemptor in pool %s", (*stake)->pool->pool);
            return;
        }
    }
}

enum reason other_pools_describe_claim(const struct model *model, const struct workload *claimant,
                                       struct text *why)
{
    const struct claim *claim = claimant->holds->claim;
    const pb_pool_share *target = claim_target(model->sharing, claim);

    if (target != NULL)
        text_printf(why, "has claimed its quota back from pool %s, and its room is held",
                    target->pool);
    else
        text_add(why, "has claimed its quota back, and no borrower can be evicted just now");
    return REASON_CLAIMED;
}
