#include "model/sharing.h"

#include "base/text.h"
#include "model/declaration.h"
#include "model/holds.h"
#include "model/quota.h"

static int validate_pool(const pb_pool_share *pool, struct berth_error *err)
{
    bool is_negative = false;

    for (size_t i = 0; i < pool->n_charges; i++)
        is_negative |= pool->charges[i]->used < 0 || pool->charges[i]->planned < 0;
    for (size_t i = 0; i < pool->n_claims; i++) {
        for (size_t k = 0; k < pool->claims[i]->n_usage; k++)
            is_negative |= pool->claims[i]->usage[k]->amount < 0;
    }
    if (is_negative)
        return error_set(err, BERTH_INVALID_ARGUMENT, "ledger view: pool %s: an amount is negative",
                         pool->pool);
    return BERTH_OK;
}

static int validate(const pb_shared_view *view, struct berth_error *err)
{
    if (view->declaration == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "ledger view: there is no declaration");
    for (size_t i = 0; i < view->n_pools; i++) {
        if (i > 0 && strcmp(view->pools[i - 1]->pool, view->pools[i]->pool) >= 0)
            return error_set(err, BERTH_INVALID_ARGUMENT, "ledger view: the pools are not sorted");
        TRY(validate_pool(view->pools[i], err));
    }
    return BERTH_OK;
}

static int compare_pool_name(const void *name, const void *pool)
{
    return strcmp(name, (*(pb_pool_share *const *)pool)->pool);
}

static const pb_pool_share *find_in_view(const pb_shared_view *view, const char *name)
{
    pb_pool_share *const *found =
        view->n_pools > 0
            ? bsearch(name, view->pools, view->n_pools, sizeof *view->pools, compare_pool_name)
            : NULL;

    return found != NULL ? *found : NULL;
}

/* NULL if the view has no such pool. */
static const pb_pool_share *sharing_find_pool(const struct sharing *sharing, const char *name)
{
    return text_equal(name, sharing->own->pool) ? sharing->own : find_in_view(sharing->view, name);
}

static pb_pool_share *own_share(struct arena *arena, const pb_shared_view *view)
{
    const pb_pool_share *stored = find_in_view(view, view->pool);
    pb_pool_share *own =
        stored != NULL ? arena_copy(arena, stored, sizeof *stored) : PB_NEW(arena, pool_share);

    own->pool = view->pool;
    own->stale = view->stale;
    own->n_charges = 0;
    return own;
}

static void mark_shared_trees(struct model *model, const pb_snapshot *declaration)
{
    for (size_t i = 0; i < declaration->n_queues; i++) {
        const struct queue *queue = model_find_queue(model, declaration->queues[i]->name);

        if (!declaration->queues[i]->cohort && queue != NULL)
            queue->tree->is_shared = true;
    }
}

static struct queue *find_shared_queue(const struct model *model, const char *name)
{
    struct queue *queue = model_find_queue(model, name);

    return queue != NULL && queue->tree->is_shared ? queue : NULL;
}

void stakes_add(const struct model *model, const pb_pool_share *pool, struct stakes *stakes)
{
    struct stake *stake = NULL;

    for (size_t i = 0; i < pool->n_charges; i++) {
        const pb_charge *charge = pool->charges[i];
        struct queue *queue = find_shared_queue(model, charge->queue);
        const uint32_t cell =
            queue != NULL ? model_find_cell(model, queue->tree, charge->flavor, charge->resource)
                          : NONE;
        if (cell == NONE)
            continue;

        if (stake == NULL || stake->queue != queue) {
            VECTOR_PUSH(model->arena, stakes, (struct stake){pool, queue});
            stake = &stakes->items[stakes->count - 1];
        }
        usage_add(model->arena, &stake->used, cell, charge->used);
        if (charge->planned > charge->used)
            usage_add(model->arena, &stake->gained, cell, charge->planned - charge->used);
        if (charge->planned < charge->used)
            usage_add(model->arena, &stake->lost, cell, charge->used - charge->planned);
    }
}

static void charge_other_pools(struct model *model, struct sharing *sharing)
{
    for (size_t i = 0; i < sharing->view->n_pools; i++) {
        if (!text_equal(sharing->view->pools[i]->pool, sharing->own->pool))
            stakes_add(model, sharing->view->pools[i], &sharing->stakes);
    }
    VECTOR_EACH (stake, &sharing->stakes) {
        quota_charge(stake->queue, &stake->used, CHARGE);
        if (stake->gained.count + stake->lost.count > 0)
            VECTOR_PUSH(model->arena, &sharing->shifting, stake);
    }
}

bool claim_is(const struct claim *claim, const pb_claim_id *id)
{
    return id->rank == claim->spec->rank && text_equal(id->pool, claim->pool->pool);
}

bool claim_has_exhausted(const struct claim *claim, const pb_pool_share *pool)
{
    for (size_t i = 0; i < pool->n_exhausted; i++) {
        if (claim_is(claim, pool->exhausted[i]))
            return true;
    }
    return false;
}

const pb_pool_share *claim_target(const struct sharing *sharing, const struct claim *claim)
{
    for (size_t i = 0; i < claim->spec->n_pools; i++) {
        const pb_pool_share *pool = sharing_find_pool(sharing, claim->spec->pools[i]);

        if (pool != NULL && !pool->stale && !claim_has_exhausted(claim, pool))
            return pool;
    }
    return NULL;
}

/* NULL if the claim's workload has gone, started, moved or found victims of its own. */
static struct workload *claimant_of(const struct model *model, const struct claim *claim)
{
    struct workload *workload = model_find_workload(model, claim->spec->workload);

    if (workload == NULL || !text_equal(workload->spec->uid, claim->spec->uid) ||
        workload->state != WORKLOAD_PENDING || workload->queue != claim->queue ||
        holds_awaits_victims(workload))
        return NULL;
    return workload;
}

static void add_claims(const struct model *model, struct sharing *sharing,
                       const pb_pool_share *pool)
{
    for (size_t i = 0; i < pool->n_claims && !pool->stale; i++) {
        const pb_claim *spec = pool->claims[i];
        struct claim claim = {spec, pool, find_shared_queue(model, spec->queue)};
        if (claim.queue == NULL)
            continue;

        claim.usage = model_usage_of(model, claim.queue->tree, spec->usage, spec->n_usage);
        claim.claimant = pool == sharing->own ? claimant_of(model, &claim) : NULL;
        if (pool != sharing->own || claim.claimant != NULL)
            VECTOR_PUSH(model->arena, &sharing->claims, claim);
    }
}

static int compare_claims(const void *left, const void *right, void *unused)
{
    const struct claim *a = left;
    const struct claim *b = right;

    (void)unused;
    return a->spec->rank != b->spec->rank ? COMPARE(a->spec->rank, b->spec->rank)
                                          : strcmp(a->pool->pool, b->pool->pool);
}

static void gather_claims(struct model *model, struct sharing *sharing)
{
    add_claims(model, sharing, sharing->own);
    for (size_t i = 0; i < sharing->view->n_pools; i++) {
        if (!text_equal(sharing->view->pools[i]->pool, sharing->own->pool))
            add_claims(model, sharing, sharing->view->pools[i]);
    }
    VECTOR_SORT(&sharing->claims, compare_claims, NULL);

    VECTOR_EACH (claim, &sharing->claims) {
        if (claim->claimant != NULL && claim_keeps_room(sharing, claim)) {
            holds_of(model, claim->claimant)->claim = claim;
            holds_of(model, claim->claimant)->promised = true;
        }
    }
    VECTOR_EACH (workload, &model->workloads) {
        if (holds_is_yielding(workload))
            VECTOR_PUSH(model->arena, &sharing->yielding, workload);
    }
}

int sharing_merge(struct arena *arena, const pb_shared_view *shared, const pb_snapshot *snapshot,
                  struct merger *out, struct berth_error *err)
{
    *out = (struct merger){(pb_snapshot *)snapshot};
    if (shared == NULL)
        return BERTH_OK;
    TRY(validate(shared, err));
    return declaration_merge(arena, shared->declaration, snapshot, out, err);
}

void sharing_apply(struct model *model, const pb_shared_view *shared, const struct merger *merger)
{
    if (shared == NULL)
        return;

    struct sharing *sharing = ARENA_NEW(model->arena, struct sharing);
    *sharing = (struct sharing){shared, own_share(model->arena, shared), merger->foreign_flavors};
    model->sharing = sharing;
    mark_shared_trees(model, shared->declaration);
    charge_other_pools(model, sharing);
    gather_claims(model, sharing);
}

int sharing_build_model(struct arena *arena, const pb_snapshot *snapshot,
                        const struct request_rules *rules, int64_t now_ms,
                        const pb_ledger_view *view, struct model **out, struct berth_error *err)
{
    const pb_shared_view *shared = view != NULL ? view->shared : NULL;
    struct merger merger;

    TRY(sharing_merge(arena, shared, snapshot, &merger, err));
    TRY(model_build(arena, merger.snapshot, rules, now_ms, out, err));
    if (view != NULL)
        TRY(holds_apply(*out, view, err));
    sharing_apply(*out, shared, &merger);
    return BERTH_OK;
}
